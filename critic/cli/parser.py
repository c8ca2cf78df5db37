"""The commands and their options. An option's name here is its keyword in the Python API."""

from argparse import ArgumentParser, Namespace
from typing import NoReturn

from critic.errors import InputError


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}; see `{self.prog} --help`.")


def parse(argv: list[str]) -> Namespace:
    if not argv or (argv[0].startswith("-") and argv[0] not in ("-h", "--help")):
        argv = ["studio", *argv]
    return build().parse_args(argv)


def build() -> Parser:
    parser = Parser(prog="critic", description="Generate images and judge them against your style guidelines.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, help: str) -> ArgumentParser:
        each = commands.add_parser(name, help=help, description=f"{help[0].upper()}{help[1:]}.")
        each.add_argument("--workspace", metavar="DIR", help="the folder that holds your work")
        each.add_argument("--json", action="store_true", help="print one JSON document")
        return each

    studio = command("studio", "open the studio in a browser (the default)")
    _listening(studio)
    studio.add_argument("--no-browser", action="store_true", help="only print the address")

    run = command("run", "generate and critique until an image passes")
    run.add_argument("brief", help="what the image should show")
    _making(run)

    resume = command("resume", "go on with a run, with a note if you like")
    resume.add_argument("id", metavar="RUN_ID")
    resume.add_argument("--note", default="", help='what to change, as in "keep this, fix only the sky"')
    resume.add_argument(
        "--from", dest="start", type=int, metavar="N", help="the attempt to start from (default: the best)"
    )
    resume.add_argument("--image", metavar="FILE", help="a picture made in another tool, as the next attempt")
    _limits(resume)
    _generator(resume)
    _judge(resume)
    _consent(resume)

    check = command("check", "critique existing images")
    check.add_argument(
        "images", nargs="+", metavar="IMAGE|FOLDER|LIST.csv", help="a list has the columns image and brief"
    )
    check.add_argument("--brief", default="", help="what the images should show")
    check.add_argument(
        "--report", action="append", default=[], metavar="FILE", help="write the failures by rule, as .csv or .html"
    )
    check.add_argument("--maps", metavar="DIR", help="write a map of each image's off-palette areas")
    check.add_argument("--export", metavar="OUT.zip", help="zip the images that pass, with their critique logs")
    _judging(check)
    _spreading(check)

    rules = command("rules", "show how a guideline is read")
    rules.add_argument("guideline")
    rules.add_argument("--to", metavar="OUT.md", help="write it as Markdown, with the corrections of an API judge")
    _judge(rules)

    brand = command("brand", "import a guide with its pictures, and prove its checklist on them")
    brand.add_argument("guide", nargs="?", metavar="GUIDE", help="a file, a zip or a folder; or only --approved")
    brand.add_argument("--name", help="what to call the guideline (default: as the guide)")
    for side in ("approved", "rejected"):
        brand.add_argument(
            f"--{side}", nargs="+", action="extend", default=[], metavar="PATH", help=f"{side} pictures, or folders"
        )
    _judge(brand)
    _consent(brand)

    regrade = command("regrade", "move an image onto the brand's palette")
    regrade.add_argument("image")
    regrade.add_argument("-g", "--guideline", required=True)
    _variant(regrade)
    regrade.add_argument("--to", required=True, metavar="OUT.png")

    batch = command("batch", "run each brief of a CSV or Excel sheet")
    batch.add_argument("sheet", metavar="BRIEFS.csv", help="the column brief, and optionally name, size and guideline")
    batch.add_argument("--trial", action="store_true", help="only the first three briefs")
    batch.add_argument("--redo", type=int, action="append", default=[], metavar="N", help="try the Nth brief again")
    batch.add_argument("--contact-sheet", metavar="OUT.html", help="write a page of each brief's best image")
    _making(batch)
    _spreading(batch)

    export = command("export", "zip the passing images with their critique logs")
    export.add_argument("runs", nargs="+", metavar="RUN_ID")
    export.add_argument("--to", required=True, metavar="OUT.zip")
    export.add_argument("--format", choices=["png", "jpeg", "webp"], default="png")
    for part, what in (
        ("rejects", "the attempts that are not exported"),
        ("prompts", "the prompts"),
        ("costs", "the spend"),
    ):
        export.add_argument(f"--no-{part}", dest=part, action="store_false", help=f"leave {what} out of the log")

    _consent(command("purge", "remove deleted images and unused drafts for good, once you have seen their size"))

    agreement = command("agreement", "compare the critic with your own ratings, and calibrate it")
    agreement.add_argument("sheet", metavar="LABELS.csv", help="the columns image, brief and rating (1 to 5)")
    agreement.add_argument("--no-apply", dest="apply", action="store_false", help="leave the thresholds as they are")
    agreement.add_argument("--report", metavar="OUT.html", help="where the plot goes (default: in the workspace)")
    _judging(agreement)

    override = command("override", "have the last word on a criterion or a score")
    override.add_argument("image")
    override.add_argument("--criterion", metavar="ID")
    override.add_argument("--status", choices=["met", "unmet", "not_applicable"])
    override.add_argument("--score", type=int, metavar="N")
    override.add_argument("--note", default="")
    override.add_argument("--brief", default="")
    _judging(override)

    serve = command("serve", "publish rubrics and the critic over HTTP")
    _listening(serve)
    _judging(serve)

    doctor = command("doctor", "show the device, models and keys, and what to do next")
    doctor.add_argument("--try", dest="trial", action="store_true", help="draw and judge one small image, and time it")
    doctor.add_argument("--model", metavar="ID", help="the model to try (default: the planned one)")
    doctor.add_argument("--judge-model", metavar="ID", help="the local judge to try")
    _consent(doctor)
    return parser


def _listening(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N")
    parser.add_argument("--host", default="127.0.0.1", help="any but loopback needs a key or a login")


def _spreading(parser: ArgumentParser) -> None:
    parser.add_argument("--ray", metavar="ADDRESS", help="spread the work over a Ray cluster")


def _judge(parser: ArgumentParser) -> None:
    parser.add_argument("--judge", metavar="NAME", help="local (default), openai or measured")
    parser.add_argument("--judge-model", metavar="ID")
    parser.add_argument("--judge-base-url", metavar="URL", help="a compatible server; its key is CRITIC_JUDGE_API_KEY")


def _variant(parser: ArgumentParser) -> None:
    parser.add_argument("--variant", metavar="NAME", help="one of the guideline's styles, as `critic rules` lists them")


def _consent(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="say yes to any question, as on cost or a download")


def _judging(parser: ArgumentParser) -> None:
    parser.add_argument("-g", "--guideline", help="a file, or a name in the workspace or among the starters")
    parser.add_argument("-r", "--rubric", help="a file, a name, a task app's URL or a TOML file")
    parser.add_argument("--pass-mark", type=int, metavar="N", help="the score from 1 to 5 that passes")
    parser.add_argument("--reference", dest="references", action="append", metavar="IMAGE", help="an approved picture")
    _variant(parser)
    _judge(parser)
    _consent(parser)


def _limits(parser: ArgumentParser) -> None:
    parser.add_argument("--attempts", type=int, metavar="N", help="the attempt limit (default 4)")
    parser.add_argument("--budget", type=float, metavar="USD", help="the most to spend in all (default: $2 a brief)")


def _making(parser: ArgumentParser) -> None:
    _judging(parser)
    _limits(parser)
    parser.add_argument("--seconds", type=float, metavar="N", help="start no attempt after this long")
    parser.add_argument("--candidates", type=int, metavar="N", help="images to draw in each attempt")
    parser.add_argument("--seed", type=int, metavar="N")
    parser.add_argument("--size", metavar="WxH", help="default: the guideline's")
    _generator(parser)


def _generator(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--generator", metavar="NAME", help="auto (default), diffusers, comfyui, openai, manual or sketch"
    )
    parser.add_argument(
        "--model", metavar="ID", help="a preset, a Hugging Face id, a folder, a .safetensors file or an API model"
    )
    parser.add_argument("--base-url", metavar="URL", help="ComfyUI, or a compatible server with the key CRITIC_API_KEY")
    parser.add_argument(
        "--lora", action="append", metavar="ID[:STRENGTH[:TRIGGER]]", help="a LoRA's Hugging Face id or file"
    )
    parser.add_argument("--workflow", metavar="FILE.json", help="a ComfyUI workflow, in API format")
    parser.add_argument("--prompt-node", metavar="ID", help="the workflow's node for the prompt, if it is asked for")
