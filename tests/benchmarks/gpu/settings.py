"""What a run is asked to do, and by when each of its phases must end."""

from dataclasses import dataclass
from pathlib import Path

from protocol.errors import TunedeckError
from protocol.spec import parse_duration, parse_sizes

ROOT = Path(__file__).parents[3]
MODELS = ("resnet18", "minilm", "vit", "gpt2")
PRECISIONS = ("float16", "bfloat16", "tf32", "float32")
ENGINES = ("metaschedule", "ansor", "autotvm")
RIVAL = "reduce-overhead"  # the mode of torch.compile that the target is about


@dataclass(frozen=True)
class Settings:
    results: str  # the JSON file
    models: tuple = MODELS
    batches: tuple = (1, 8)
    precision: str = PRECISIONS[0]
    engine: str = ENGINES[0]
    modes: tuple = (RIVAL,)  # of torch.compile
    tuning_seconds: float = 120  # of each job
    seconds: float = 480  # in all
    makers: str = "tests.benchmarks.gpu.models"  # the module with a function for each model
    torch_device: str = "cuda"

    # These are seconds since the start.

    @property
    def tuning_starts(self):
        """Jobs wait for torch.compile, which times kernels too, but no longer than this."""
        return self.seconds * (0.3 if self.modes == (RIVAL,) else 0.5)

    def tuning_ends(self, preparing_seconds):
        """A build takes about as long as its job's preparation did, since that built the untuned model."""
        return self.timing_starts - max(self.seconds / 8, 1.25 * preparing_seconds)

    @property
    def timing_starts(self):
        return self.seconds * 0.85

    @property
    def timing_ends(self):
        return self.seconds * 0.975


def from_variables(variables):
    def one_of(name, value, choices):
        if value not in choices:
            raise TunedeckError(f"{name} cannot be {value!r}. Choose from {', '.join(choices)}.")
        return value

    def given(name, default):
        return variables.get(name) or default

    engine = one_of("ENGINE", given("ENGINE", ENGINES[0]), ENGINES)
    precision = one_of("PRECISION", given("PRECISION", PRECISIONS[0]), PRECISIONS)
    models = [one_of("MODELS", name, MODELS) for name in given("MODELS", ",".join(MODELS)).split(",")]
    batches = parse_sizes("BATCHES", given("BATCHES", "1,8"))
    batches = batches if isinstance(batches, list) else [batches]
    if 0 in batches:
        raise TunedeckError("BATCHES must be 1 or more.")
    autotunes = one_of("MAX_AUTOTUNE", given("MAX_AUTOTUNE", "0"), ("0", "1")) == "1"
    return Settings(
        results=str(Path(given("OUT", ROOT / "bench-results"), f"gpu-{engine}-{precision}.json").absolute()),
        models=tuple(dict.fromkeys(models)),
        batches=tuple(dict.fromkeys(batches)),
        precision=precision,
        engine=engine,
        modes=(RIVAL, "max-autotune") if autotunes else (RIVAL,),
        tuning_seconds=parse_duration(given("SECONDS_EACH", Settings.tuning_seconds)),
        seconds=parse_duration(given("SECONDS_IN_ALL", Settings.seconds)),
    )
