function describeEffect(effect) {
  const { type, spec, rev, kind, state, as, branch, number, run, take, work } = effect;
  const text = type === "comment.post" && JSON.stringify(effect.text.slice(0, 60));
  return [
    type,
    spec?.number,
    spec?.role,
    rev && `rev-${rev}`,
    kind,
    state,
    as,
    branch,
    number,
    run,
    take,
    (work ?? spec?.from)?.head,
    text,
  ]
    .filter(Boolean)
    .join(" ");
}

function describeEvent({
  type,
  text,
  rev,
  run,
  outcome,
  work,
  pull,
  number,
  state,
  hold,
  branch,
  reading,
  head,
  result,
  conflicts,
}) {
  const ending = outcome && (outcome.result?.verdict ?? outcome.result?.status ?? outcome.kind);
  const details = [
    text && JSON.stringify(text),
    rev && `rev-${rev}`,
    run,
    ending,
    hold?.for,
    branch,
    reading && JSON.stringify(reading),
    head,
    result,
    conflicts?.join(),
    outcome?.checks?.[0]?.exitCode && "red",
  ];
  return [type, ...details, work?.head, pull?.number ?? number, pull?.state ?? state].filter(Boolean).join(" ");
}

export function describeTurn({ event, effects }) {
  const shown = effects.filter(({ type }) => type !== "status.show" && type !== "timer.set").map(describeEffect);
  return `  gate: ${describeEvent(event)} → ${shown.join(", ") || "nothing"}`;
}
