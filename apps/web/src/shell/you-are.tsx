import { NativeSelect } from "@mantine/core";
import { PersonIcon, ShieldLockIcon } from "@primer/octicons-react";
import { useOperator } from "../data/actions.ts";

/**
 * Says who is signed in. The administrator chooses for whom to act: with `untilChosen` it asks that beside the buttons
 * that need the answer, and then goes away.
 */
export function YouAre({ untilChosen = false }: { untilChosen?: boolean }) {
  const { me, operators, operator, choose } = useOperator();
  if (me === undefined || (untilChosen && operator)) return null;
  if (me !== null || operators.length < 2) {
    return (
      <p className="you-are">
        {me === null ? <ShieldLockIcon /> : <PersonIcon />}
        <span>
          You are <b>{me ?? "the administrator"}</b>
        </span>
      </p>
    );
  }
  const names = operators.map((name) => ({ value: name, label: `Administrator, for ${name}` }));
  return (
    <NativeSelect
      aria-label="You are the administrator, acting for"
      description={untilChosen && "Choose for whom you act. The record will say that the administrator's token did it."}
      leftSection={<ShieldLockIcon />}
      value={operator ?? ""}
      data={operator ? names : [{ value: "", label: "Administrator, for whom?" }, ...names]}
      onChange={(event) => choose(event.currentTarget.value)}
    />
  );
}
