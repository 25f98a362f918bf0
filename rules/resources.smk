# Memory and runtime that grow with a job's inputs, and double on each retry.
# docs/speed.md compares them with measured use.


def size_mb(files):
    """Not `input.size_mb`, which warns about each file that is yet to be made."""
    return sum(file.stat().st_size for path in files for file in files_in(Path(path))) / 2**20


def growing(first_request):
    def resource(wildcards, input, attempt):
        return round(first_request(input) * 2 ** (attempt - 1))

    return resource


def scaled(base, per_mb=0):
    return growing(lambda input: base + per_mb * size_mb(input))


# A disease job holds one shard or tile at a time, and a few numbers for each held-out patient.
STREAMING_MEMORY = growing(lambda input: 3000 + 40 * size_mb(input.dataset))


def method_memory(base):
    """The data set's compressed tables stand for the size of the score matrices."""
    if TASK.sharded:
        return STREAMING_MEMORY
    return growing(lambda input: base + 250 * size_mb(input.dataset) + 2 * size_mb(input))


training_minutes = growing(lambda input: 10 + (60 if TASK.sharded else 8) * size_mb(input.dataset))


def search_minutes(per_square_mb):
    """The cost is the size of the queries times that of the subjects."""
    return growing(
        lambda input: 10 + per_square_mb * size_mb([input.queries]) * size_mb([input.subjects])
    )


def model_mb(input):
    return size_mb([input.model])


def embedding_memory(base):
    return growing(lambda input: base + 3 * model_mb(input) + 5 * size_mb([input.sequences]))


def embedding_minutes(per_square_mb, shards):
    """The cost is the size of the sequences times that of the model."""
    return growing(
        lambda input: 10 + per_square_mb * model_mb(input) * size_mb([input.sequences]) / shards
    )


def scoring_memory(base):
    return growing(lambda input: base + 4 * model_mb(input) + 40 * size_mb([input.sequences]))


def scoring_minutes(embeds):
    per_square_mb = 0.3 if embeds else 0.02
    return growing(lambda input: 10 + per_square_mb * model_mb(input) * size_mb([input.sequences]))
