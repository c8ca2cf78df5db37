"""The critic against a designer's ratings, in sentences."""

from critic.critique.agreement import Agreement


def in_sentences(agreement: Agreement) -> list[str]:
    lines = [f"{agreement.count} rated images."]
    if agreement.spearman_interval:
        low, high = agreement.spearman_interval
        lines.append(f"Spearman {agreement.spearman:.2f} (95% interval {low:.2f} to {high:.2f}).")
    else:
        lines.append("There is no Spearman figure, since one side gave every image the same.")
    if agreement.weighted_kappa is not None:
        lines.append(f"Weighted kappa {agreement.weighted_kappa:.2f}.")
    liked, bar = agreement.designer_passes, agreement.bar - 0.5
    lines.append(f"False passes: {agreement.false_passes} of the {agreement.count - liked} that you rated under {bar}.")
    lines.append(f"False fails: {agreement.false_fails} of the {liked} that you rated higher.")
    if not (fit := agreement.fit):
        lines.append("There are too few ratings to fit thresholds.")
    else:
        fate = (
            "are now applied"
            if agreement.applied
            else "can be applied"
            if fit.wins
            else "do not clearly win, so they are not applied"
        )
        errors = f"{fit.error_after:.2f} against {fit.error_before:.2f}"
        lines.append(f"Fitted thresholds {fate}: the cross-validated error is {errors}.")
    return lines + [f"Left out: {reason}" for reason in agreement.skipped]
