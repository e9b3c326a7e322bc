"""A pretrained detector of objects in photos, which torch runs."""

from functools import lru_cache
from typing import Any, NamedTuple

import torch
import transformers

from larc.errors import LarcError
from larc.networks.devices import choose_device
from larc.networks.hub import from_hub
from larc.scene.geometry import Array

_RESNET_DEPTHS = {"resnet50": [3, 4, 6, 3], "resnet101": [3, 4, 23, 3]}
_STAGES, _CONVOLUTIONS = 4, 3  # of a ResNet; and of each of its blocks


class Detections(NamedTuple):
    corners: Array  # [boxes, 4]: left, top, right and bottom, as shares of the photo's sides
    scores: Array
    labels: list[str]


class PhotoDetector:
    def __init__(self, name: str, device: str | None) -> None:
        config = from_hub("AutoConfig", name)
        # In bfloat16, a box's edges would come in steps of several pixels.
        options = {"use_safetensors": True, "dtype": torch.float32, **_without_timm(config)}
        model, loading = from_hub(
            "AutoModelForObjectDetection", name, config=config, output_loading_info=True, **options
        )
        if missing := loading["missing_keys"]:
            raise LarcError(f"{name}: the detector's file lacks {len(missing)} weights, such as {min(missing)}")
        self._model, self._processor = model.to(choose_device(device)).eval(), from_hub("AutoImageProcessor", name)
        self.classes: list[str] = list(config.id2label.values())

    @torch.no_grad()
    def __call__(self, image: Any, least_score: float) -> Detections:
        outputs = self._model(**self._processor(image, return_tensors="pt").to(self._model.device))
        [found] = self._processor.post_process_object_detection(outputs, least_score, [(1, 1)])
        labels = [self._model.config.id2label[number] for number in found["labels"].tolist()]
        return Detections(found["boxes"].cpu().numpy(), found["scores"].cpu().numpy(), labels)


photo_detector = lru_cache(maxsize=1)(PhotoDetector)


def _without_timm(config: Any) -> dict[str, Any]:
    """DETR asks for timm's ResNet, and timm for torchvision. Transformers' own is the same, under other names."""
    backbone = getattr(config, "backbone_config", None)
    depths = _RESNET_DEPTHS.get(getattr(backbone, "backbone", ""))
    if not depths or config.model_type != "detr" or config.dilation:
        return {}
    config.backbone_config = transformers.AutoConfig.for_model("resnet", depths=depths, out_indices=[_STAGES])
    stem = "conv_encoder.model.embedder.embedder"
    names = {r"conv_encoder\.model\.conv1": f"{stem}.convolution", r"conv_encoder\.model\.bn1": f"{stem}.normalization"}
    for stage in range(_STAGES):
        theirs, ours = rf"\.layer{stage + 1}\.(\d+)\.", rf".encoder.stages.{stage}.layers.\1."
        for layer in range(_CONVOLUTIONS):
            names[f"{theirs}conv{layer + 1}"] = f"{ours}layer.{layer}.convolution"
            names[f"{theirs}bn{layer + 1}"] = f"{ours}layer.{layer}.normalization"
        names[rf"{theirs}downsample\.0"] = f"{ours}shortcut.convolution"
        names[rf"{theirs}downsample\.1"] = f"{ours}shortcut.normalization"
    return {"key_mapping": names}
