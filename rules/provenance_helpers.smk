# The functions of provenance.smk.


def recorded_env(env):
    """What takes the place of a rule's `conda`, which is a file, None or a function for either."""
    if callable(env):
        return lambda wildcards: recorded_env(env(wildcards))
    return env and str(RECORDED_ENVS.get(Path(env).stem, env))


def env_listings(wildcards):
    """One for each conda env that this run uses."""
    if "CONDA" not in {method.name for method in workflow.deployment_settings.deployment_method}:
        return []
    files = ["data", "metrics", "model", "report"]
    files += [torch_env("train")] if any(METHODS[model].network for model in FITTED) else []
    files += [torch_env("embed")] if USES_ESM or PREDICT["proteomes"] else []
    files += [aligner_env(tool) for tool in ALIGNERS.values()]
    return sorted({f"results/conda/{Path(file).stem}.txt" for file in files if file})
