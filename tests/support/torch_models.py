"""Torch models for `model.py:make` and for saving in torch's formats."""

import torch
from torch import nn


class Classifier(nn.Module):
    """An integer input, a mask, and two outputs."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.embed, self.head = nn.Embedding(40, 16), nn.Linear(16, 8)

    def forward(self, ids, mask):
        pooled = (self.embed(ids) * mask.unsqueeze(-1)).sum(1)
        return self.head(pooled), pooled


def examples():
    return torch.zeros(2, 6, dtype=torch.int64), torch.ones(2, 6)


def make():
    return Classifier(), examples()


def sequential():
    return nn.Sequential(nn.Linear(8, 8), nn.Dropout(0.5))


def by_keyword():
    class Keywords(nn.Module):
        def forward(self, a=None, unused=None, b=None):
            return {"difference": a - 2 * b, "nothing": None}

    return Keywords(), {"b": torch.randn(3), "a": torch.randn(3)}


def encoder():
    return nn.TransformerEncoderLayer(16, 2, 32, batch_first=True), torch.randn(1, 4, 16)


def masked():
    class Masked(nn.Module):
        def __init__(self):
            super().__init__()
            self.weight, self.linear = nn.Parameter(torch.randn(1, 128, 128)), nn.Linear(128, 128)
            self.register_buffer("mask", torch.randn(1, 96, 128))

        def forward(self, x):
            masks = self.mask.repeat(len(x), 1, 1) + torch.ones(x.shape)
            return self.linear(torch.bmm(x, self.weight.expand(len(x), -1, -1))) + masks

    return Masked(), torch.randn(64, 96, 128)


def raises():
    raise ValueError("no weights here")


def not_a_model():
    return 7


def many_layouts():
    """What a change to channels-last has to get right, around every kind of convolution."""

    class Network(nn.Module):
        def __init__(self):
            super().__init__()
            torch.manual_seed(0)
            self.stem = nn.Sequential(nn.ReflectionPad2d(1), nn.Conv2d(3, 32, 3), nn.BatchNorm2d(32), nn.SiLU())
            self.deep = nn.Sequential(nn.Conv2d(32, 32, 3, 2, 1, groups=32, bias=False), nn.BatchNorm2d(32), nn.ReLU6())
            self.gate = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(32, 32, 1), nn.Sigmoid())
            self.grouped = nn.Sequential(nn.Conv2d(32, 16, 3, 1, 2, 2, groups=2), nn.GroupNorm(4, 16), nn.PReLU(16))
            self.up, self.head = nn.ConvTranspose2d(16, 8, 2, 2), nn.Conv2d(56, 5, 1)
            for norm in (self.stem[2], self.deep[1]):
                norm.running_mean.normal_()
                norm.running_var.uniform_(0.5, 2)

        def forward(self, x):
            small = self.deep(stem := self.stem(x))
            small = self.grouped(small * self.gate(small))
            joined = torch.cat([stem, self.up(small), nn.functional.interpolate(small, scale_factor=2.0)], 1)
            return self.head(joined)[:, 1:, ::2].softmax(1), nn.functional.avg_pool2d(small, 2).flatten(1)

    return Network(), torch.randn(2, 3, 24, 20)


class Positions(nn.Module):
    """Keeps tensors and devices in the places that `Module.to` does not reach."""

    def __init__(self, device="cpu"):
        super().__init__()
        torch.manual_seed(0)
        self.linear = nn.Linear(8, 8).to(device)
        self.register_buffer("bias", torch.randn(8).to(device))
        self.scale, self.tables = torch.randn(8).to(device), {"shifts": [torch.randn(8).to(device)]}
        self.device, self.device_name = torch.device(device), device

    def forward(self, x):
        positions = torch.arange(8, device=self.device) + torch.ones(8).to(self.device_name, torch.float32)
        return self.linear(x) * self.scale + self.bias + self.tables["shifts"][0] + positions


def positions(device="cpu"):
    module = nn.Sequential(Positions(device))
    return module, (torch.randn(2, 8).to(device),)


def on_cuda():
    return positions("cuda")


def exported():
    return torch.export.export(*positions())


def exported_on_cuda():
    return torch.export.export(*on_cuda())
