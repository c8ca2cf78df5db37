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
    elif fit.wins:
        fate = "are now applied" if agreement.applied else "can be applied"
        errors = f"from {fit.error_before:.2f} to {fit.error_after:.2f} points"
        lines.append(f"Fitted thresholds {fate}. On ratings that they had not seen, they cut the mean error {errors}.")
    else:
        lines.append("On ratings that they had not seen, fitted thresholds do no clearly better than the defaults.")
    if agreement.calibrated and not agreement.applied:
        lines.append("An earlier calibration stays in force, and these figures are with it.")
    return lines + [f"Left out: {reason}" for reason in agreement.skipped]
