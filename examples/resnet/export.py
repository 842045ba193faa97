"""Saves torchvision's ResNet-18, with a sample input and the logits that torchvision gives it."""

import argparse

import torch
import torchvision
from safetensors.torch import save_file

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", help="the safetensors file to write")
parser.add_argument("--random", action="store_true", help="use random weights, and no download")
args = parser.parse_args()

torch.manual_seed(1)
torch.set_grad_enabled(False)
model = torchvision.models.resnet18(weights=None if args.random else "DEFAULT").eval()
for layer in model.modules():
    # Fresh ones do nothing, and so would hide a mistake.
    if args.random and isinstance(layer, torch.nn.BatchNorm2d):
        layer.weight.uniform_(0.5, 1.5)
        layer.running_var.uniform_(0.5, 1.5)
        layer.bias.normal_(0, 0.1)
        layer.running_mean.normal_(0, 0.1)

tensors = {name: tensor.clone() for name, tensor in model.state_dict().items()}
sample = torch.randn(1, 3, 224, 224)
logits = model.double()(sample.double()).float()
save_file({**tensors, "sample.input": sample, "sample.logits": logits}, args.file)
