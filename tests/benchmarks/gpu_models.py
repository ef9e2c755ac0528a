"""ResNet-18 and MiniLM as torch modules with random weights, so that a server needs no network for them."""

import torch
from torch import nn

from examples.resnet18 import ResNet18

WIDTH, HEADS, HIDDEN, LAYERS, WORDS, TOKENS = 384, 12, 1536, 6, 30522, 128  # all-MiniLM-L6-v2's sizes


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.feed = nn.Sequential(nn.Linear(WIDTH, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, WIDTH))
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, x):
        heads = (part(x).reshape(1, TOKENS, HEADS, -1).transpose(1, 2) for part in (self.query, self.key, self.value))
        attended = nn.functional.scaled_dot_product_attention(*heads).transpose(1, 2).reshape(1, TOKENS, WIDTH)
        x = self.first_norm(x + self.out(attended))
        return self.second_norm(x + self.feed(x))


class MiniLm(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.positions = nn.Embedding(WORDS, WIDTH), nn.Parameter(torch.randn(TOKENS, WIDTH))
        self.layers = nn.Sequential(nn.LayerNorm(WIDTH), *(Layer() for _ in range(LAYERS)))

    def forward(self, ids):
        return self.layers(self.words(ids) + self.positions)


def resnet18():
    torch.manual_seed(0)
    return ResNet18(), torch.randn(1, 3, 224, 224)


def minilm():
    torch.manual_seed(0)
    return MiniLm(), torch.randint(WORDS, (1, TOKENS))
