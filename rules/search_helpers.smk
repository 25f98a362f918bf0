# The functions of search.smk.


def shard_names(search, subjects):
    """New queries meet `all` subjects. Without a cap, the other queries meet the `new` subjects."""
    wanted = subjects == "all" or not SEARCHES[search]["cap"]
    return [f"{subjects}-{shard}" for shard in SHARDS[search] if wanted]


def planned_files(search):
    folder = f"results/search/{search}"
    return {
        "known": f"{folder}/known.parquet",
        "all_subjects": f"{folder}/all.fasta",
        "new_subjects": f"{folder}/new.fasta",
        "new_queries": [f"{folder}/queries/{name}.fasta" for name in shard_names(search, "all")],
        "old_queries": [f"{folder}/queries/{name}.fasta" for name in shard_names(search, "new")],
    }


def searched_files(search):
    subjects = "inferred" if search == "inferred" else "proteins"
    return {
        "queries": "results/proteins/sequences.parquet",
        "subjects": f"results/{subjects}/sequences.parquet",
        "version": f"results/search/{search}/version.txt",
    }
