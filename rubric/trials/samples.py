"""Trials made from the answers that ship with tasks, to see a comparison without a model."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from os import cpu_count

from rubric.engine.checking import Progress
from rubric.trials.answers import started_sandbox
from rubric.trials.records import Trial
from rubric.trials.runner import judged
from rubric.trials.sequences.progress import measured
from rubric.trials.tasks import Sample, TrialTask


def sample_trials(
    tasks: Sequence[TrialTask], sandbox: str, progress: Progress = lambda done, total: None
) -> list[Trial]:
    options = {"sandbox": started_sandbox(sandbox)}

    def judge(index: int, task: TrialTask, sample: Sample) -> Trial:
        trial = Trial(
            task=task.id,
            suite=task.suite,
            task_version=task.version,
            model="bad answers" if index else "reference answers",
            harness="written for the task, not by a tested model",
            attempt=index or 1,
            prompt=task.prompt,
            reply=sample.reply or "",
            status="scored",
            step=task.blank_step,
        )
        return measured(judged(trial, task, sample.files, trial.reply, options), task, options)

    jobs = [(index, *answer) for task in tasks for index, answer in enumerate(_answers(task))]
    trials = []
    with ThreadPoolExecutor(cpu_count()) as threads:
        for trial in threads.map(lambda job: judge(*job), jobs):
            trials.append(trial)
            progress(len(trials), len(jobs))
    return trials


def _answers(task: TrialTask) -> list[tuple[TrialTask, Sample]]:
    """A sequence's careful chain stands for its reference, and the others for its bad answers."""
    if not task.place:
        return [(task, sample) for sample in task.samples]
    return [
        (replace(task, files=before), Sample(name=name, files=after, reply=None))
        for name, (before, after) in task.place.chains.items()
    ]
