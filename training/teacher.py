"""Filling in the unknown labels with a large model: a small decoder on frozen DINOv2 features."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm
from transformers import AutoModel

from saliency_ros.maps.heads import find_heads
from training.fit import in_bfloat16
from training.losses import loss
from training.photos import FEATURES, GAZE, HEADS, Photo

_TEACHER = "facebook/dinov2-small"
PATCH = 14
_LAYERS = (8, 12)
# Patches a photo. The teacher's time goes to the sets whose detail matters.
_TOKENS = {
    "osie": 400,
    "crowd": 300,
    "ecssd": 300,
    "people": 250,
    "mask": 200,
    "asd": 150,
    "room": 150,
    "helmet": 130,
    "shelf": 100,
}
_SHARES = {"crowd": 1.5, "osie": 2.0, "ecssd": 2.0, "asd": 0.7}  # the rest have 0.3
_CELLS = 4  # label cells along a patch's side
_EPOCHS = 5
_BATCH = 8
_SUSPECT = 0.1  # the teacher's belief in a head, from which a place is not taken to be empty
_CLEAR = 0.6  # and from which its outline of the head is trusted


def complete_labels(photos: list[Photo], work: Path, random: np.random.Generator) -> None:
    """Fill in the unknown labels and the features. What takes long is kept in `work`."""
    features = _features(photos, work / "features")
    decoder = _Decoder()
    saved = work / "teacher.pt"
    if not saved.exists():
        _fit(decoder, photos, features, random)
        torch.save(decoder.state_dict(), saved)
    decoder.load_state_dict(torch.load(saved))
    decoder.eval()
    mean, components = _principal_components(features)
    for photo, file in zip(tqdm(photos, "labelling"), features, strict=True):
        grid = torch.load(file).float()
        photo.features = ((_last_layer(grid) - mean) @ components).numpy()
        with torch.no_grad():
            logits = functional.interpolate(decoder(grid), photo.labels.shape[:2], mode="bilinear")
        np.copyto(photo.labels, _guess(logits[0], photo.kind), where=np.isnan(photo.labels))
        if not len(photo.heads):
            photo.taught = _drawn_heads(photo.labels[..., HEADS])


def _drawn_heads(hills: np.ndarray) -> np.ndarray:
    """Return the box of each hill that is clear and round, in the photo's pixels."""
    hills = np.nan_to_num(hills).clip(1e-3, 1 - 1e-3)
    boxes = 2 * find_heads(np.log(hills / (1 - hills)), least=0.85)[:, :4]
    return boxes[boxes[:, 2:].max(1) < 1.6 * boxes[:, 2:].min(1)]


def _guess(logits: Tensor, kind: str) -> np.ndarray:
    guess = logits.sigmoid()
    guess[GAZE] = (logits[GAZE] - logits[GAZE].max()).exp()
    guess[GAZE] /= guess[GAZE].mean()
    # The teacher cannot draw a small head, but it can tell where there is none. The heads of
    # rooms and of the photos of masks are nearly all small.
    belief = guess[HEADS].numpy()
    nearby = torch.from_numpy(cv2.dilate(belief, np.ones((9, 9), np.uint8)))
    surely_none = nearby < _SUSPECT
    drawn = torch.from_numpy(cv2.dilate(belief, np.ones((31, 31), np.uint8))) > _CLEAR
    drawn &= kind not in ("room", "mask")
    guess[HEADS] = ((guess[HEADS] - _SUSPECT) / 0.75).clamp(0, 1).where(surely_none | drawn, np.nan)
    return guess.permute(1, 2, 0).numpy()


def _last_layer(grid: Tensor) -> Tensor:
    return grid[0].chunk(len(_LAYERS))[-1].permute(1, 2, 0)


def _principal_components(features: list[Path]) -> tuple[Tensor, Tensor]:
    tokens = torch.cat([_last_layer(torch.load(file)).flatten(0, 1) for file in features[::8]])
    tokens = tokens.float()
    return tokens.mean(0), torch.linalg.eigh(tokens.T.cov()).eigenvectors[:, -FEATURES:]


def dino() -> nn.Module:
    """Return the large model."""
    return AutoModel.from_pretrained(_TEACHER).eval()


@torch.no_grad()
def tokens_of(model: nn.Module, bgr: np.ndarray) -> Tensor:
    """Return for images (N, H, W, 3) the features of each whole, and then of each patch."""
    rgb = (bgr[..., ::-1] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    images = torch.from_numpy(rgb).float().permute(0, 3, 1, 2)
    with in_bfloat16():
        states = model(images, output_hidden_states=True).hidden_states
    return torch.cat([model.layernorm(states[layer]) for layer in _LAYERS], 2)


def _features(photos: list[Photo], folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{index}.pt" for index in range(len(photos))]
    missing = [pair for pair in zip(photos, files, strict=True) if not pair[1].exists()]
    model = dino() if missing else None
    for photo, file in tqdm(missing, "teacher's features"):
        tokens = _TOKENS[photo.kind]
        shape = np.array(photo.bgr.shape[:2])
        rows, columns = np.rint(shape * (tokens / shape.prod()) ** 0.5).astype(int).tolist()
        bgr = cv2.resize(photo.bgr, (columns * PATCH, rows * PATCH), interpolation=cv2.INTER_AREA)
        both = tokens_of(model, bgr[None])[:, 1:]
        torch.save(both.reshape(1, rows, columns, -1).permute(0, 3, 1, 2).half(), folder / "part")
        (folder / "part").rename(file)
    return files


class _Decoder(nn.Module):
    def __init__(self, width: int = 96) -> None:
        super().__init__()
        self.reduce = nn.Sequential(nn.Dropout(0.1), nn.Conv2d(768, width, 1), nn.GELU())
        self.context = nn.Conv2d(width, width, 1)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(width, width, 5, padding=2, groups=width),
                nn.GroupNorm(1, width),
                nn.Conv2d(width, 2 * width, 1),
                nn.GELU(),
                nn.Conv2d(2 * width, width, 1),
            )
            for _ in range(2)
        )
        self.out = nn.Conv2d(width, 3 * 4, 1)

    def forward(self, features: Tensor) -> Tensor:
        x = self.reduce(features)
        x = x + self.context(x.mean((2, 3), keepdim=True))
        for block in self.blocks:
            x = x + block(x)
        logits = functional.pixel_shuffle(self.out(x), 2)
        logits = logits - torch.tensor([0, 1, 4]).reshape(1, 3, 1, 1)  # most cells are neither
        return functional.interpolate(logits, scale_factor=_CELLS / 2, mode="bilinear")


def _fit(
    decoder: nn.Module, photos: list[Photo], features: list[Path], random: np.random.Generator
) -> None:
    odds = np.array([_SHARES.get(p.kind, 0.3) * (~np.isnan(p.labels)).any() for p in photos])
    steps = round(_EPOCHS * odds.sum() / _BATCH)
    optimiser = torch.optim.AdamW(decoder.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, steps, pct_start=0.1)
    for _ in tqdm(range(steps), "teacher"):
        for index in random.choice(len(photos), _BATCH, p=odds / odds.sum()):
            logits = decoder(torch.load(features[index]).float())
            size = logits.shape[3], logits.shape[2]
            labels = cv2.resize(photos[index].labels, size, interpolation=cv2.INTER_AREA)
            loss(logits, torch.from_numpy(labels).permute(2, 0, 1)[None]).sum().backward()
        nn.utils.clip_grad_norm_(decoder.parameters(), _BATCH)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
