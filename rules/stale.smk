# Before a run, move whatever was made from other inputs or settings out of results/.
#
# In:  results/.outputs.json   the settings that each output was made under, as a hash
# Out: results.stale/          what was moved, and has not been made again

from snakemake.settings.enums import RerunTrigger

from ontotail.launch import stale

SIGNATURE = stale.signatures(workflow.rules)


def execute_without_stale(executor_plugin, execute=workflow.execute, **settings):
    """Snakemake's `onstart` comes too late: by then it has decided which jobs to run."""
    executor = executor_plugin.common_settings
    # With --touch or --rerun-triggers mtime, the user has said that the outputs will do.
    trusted = executor.touch_exec or RerunTrigger.PARAMS not in workflow.dag_settings.rerun_triggers
    if trusted or not workflow.is_main_process or any(Path(".snakemake").glob("locks/*")):
        return execute(executor_plugin=executor_plugin, **settings)
    # A run that only predicts with a given model says nothing about any training results.
    within = Path("results/predictions" if GIVEN else "results")
    old = stale.stale_outputs(SIGNATURE, [*INPUTS.local.values(), *filter(None, [GIVEN])], within)
    if old and executor.dryrun_exec:
        logger.info(f"{len(old)} outputs are of other inputs or settings, such as {old[0]}")
    if executor.dryrun_exec:
        return execute(executor_plugin=executor_plugin, **settings)
    stale.set_aside(old)
    outcome = execute(executor_plugin=executor_plugin, **settings)
    stale.discard_replaced()
    if old and stale.STALE.exists():
        logger.warning(f"Outputs of other inputs or settings were moved to {stale.STALE}/")
    return outcome


workflow.execute = execute_without_stale


onstart:
    stale.record((str(file) for job in workflow.dag.jobs for file in job.products()), SIGNATURE)
