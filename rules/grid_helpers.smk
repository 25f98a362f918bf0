# The functions of grid.smk.


def trial_records(wildcards):
    """Of the rounds up to `wildcards.round`, or else of all of them."""
    rounds = grid.rounds(config, wildcards.model)
    folder = f"{wildcards.run}/grid/{wildcards.model}"
    files = [f"{folder}/round-1/{name}.json" for name in grid.trials(config, wildcards.model)]
    for number, later in enumerate(rounds[1 : int(wildcards.get("round", len(rounds)))], 2):
        files += [f"{folder}/round-{number}/{place + 1}.json" for place in range(later.trials)]
    return files


def places_before(wildcards):
    before = int(wildcards.round) - 1
    return f"{wildcards.run}/grid/{wildcards.model}/after-{before}" if before else []


def trial_job(wildcards):
    told, number = json.loads(job_json(wildcards)), int(wildcards.round)
    if number < len(rounds := grid.rounds(config, wildcards.model)):
        told["settings"]["pause_at"] = rounds[number - 1].epochs
    if number == 1:
        told["settings"] |= grid.trials(config, wildcards.model)[wildcards.entry]
    return json.dumps(told)


def next_checkpoints(wildcards):
    number = int(wildcards.round) + 1
    places = range(grid.rounds(config, wildcards.model)[number - 1].trials)
    folder = f"{wildcards.run}/grid/{wildcards.model}/round-{number}"
    return [f"{folder}/{place + 1}.checkpoint" for place in places]


def grid_axes(wildcards):
    return list(next(iter(grid.trials(config, wildcards.model).values())))
