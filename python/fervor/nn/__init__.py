"""Layers, losses, optimisers and checkpoints. docs/training.md is the guide."""

from fervor.nn import finetune, functional, init, optim, utils
from fervor.nn._checkpoints import load_checkpoint, save_checkpoint
from fervor.nn._safetensors import CheckpointError
from fervor.nn._containers import ModuleDict, ModuleList, Sequential
from fervor.nn._layers import BatchNorm, Dropout, ELU, Embedding, Flatten, GELU, GroupNorm, Identity, LayerNorm, LeakyReLU, Linear, LogSoftmax, RMSNorm, ReLU, SiLU, Sigmoid, Softmax, Softplus, Tanh
from fervor.nn._losses import BCELoss, BCEWithLogitsLoss, CrossEntropyLoss, HuberLoss, L1Loss, MSELoss, NLLLoss
from fervor.nn._module import Module, Parameter
from fervor.nn._transformer import MultiHeadAttention, TransformerDecoderLayer, TransformerEncoderLayer
from fervor.nn._vision import AvgPool1d, AvgPool2d, Conv1d, Conv2d, ConvTranspose1d, ConvTranspose2d, MaxPool1d, MaxPool2d

BatchNorm1d = BatchNorm2d = BatchNorm

__all__ = ['AvgPool1d', 'AvgPool2d', 'BCELoss', 'BCEWithLogitsLoss', 'BatchNorm', 'BatchNorm1d', 'BatchNorm2d', 'CheckpointError', 'Conv1d', 'Conv2d', 'ConvTranspose1d', 'ConvTranspose2d', 'CrossEntropyLoss', 'Dropout', 'ELU', 'Embedding', 'Flatten', 'GELU', 'GroupNorm', 'HuberLoss', 'Identity', 'L1Loss', 'LayerNorm', 'LeakyReLU', 'Linear', 'LogSoftmax', 'MSELoss', 'MaxPool1d', 'MaxPool2d', 'Module', 'ModuleDict', 'ModuleList', 'MultiHeadAttention', 'NLLLoss', 'Parameter', 'RMSNorm', 'ReLU', 'Sequential', 'SiLU', 'Sigmoid', 'Softmax', 'Softplus', 'Tanh', 'TransformerDecoderLayer', 'TransformerEncoderLayer', 'finetune', 'functional', 'init', 'load_checkpoint', 'optim', 'save_checkpoint', 'utils']
