"""Optimisers, schedules and gradient clipping."""

from fervor.nn.optim import lr_scheduler
from fervor.nn.optim._functional import (
    adam_init,
    adam_update,
    adamw_init,
    adamw_step,
    adamw_update,
    sgd_init,
    sgd_step,
    sgd_update,
)
from fervor.nn.optim._schedules import (
    constant_schedule,
    cosine_decay_schedule,
    exponential_decay,
    join_schedules,
    linear_schedule,
    piecewise_constant_schedule,
    warmup_cosine_decay_schedule,
)
from fervor.nn.optim._stateful import SGD, Adam, AdamW, Optimizer
from fervor.nn.utils import (
    clip_by_global_norm,
    clip_by_value,
    clip_grad_norm_,
    clip_grad_value_,
    global_norm,
)

__all__ = [
    "SGD",
    "Adam",
    "AdamW",
    "Optimizer",
    "adam_init",
    "adam_update",
    "adamw_init",
    "adamw_step",
    "adamw_update",
    "clip_by_global_norm",
    "clip_by_value",
    "clip_grad_norm_",
    "clip_grad_value_",
    "constant_schedule",
    "cosine_decay_schedule",
    "exponential_decay",
    "global_norm",
    "join_schedules",
    "linear_schedule",
    "lr_scheduler",
    "piecewise_constant_schedule",
    "sgd_init",
    "sgd_step",
    "sgd_update",
    "warmup_cosine_decay_schedule",
]
