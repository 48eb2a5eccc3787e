import type { BodyOf } from "@forgehand/shared/api";
import { Alert, Button, Checkbox, Modal, NativeSelect, SegmentedControl, Stack, Textarea } from "@mantine/core";
import { useSessionStorage } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { type SyntheticEvent, useState } from "react";
import { toast, useOperator } from "../data/actions.ts";
import { go, useParam } from "../data/address.ts";
import { postOnce } from "../data/http.ts";
import { useProjects } from "../data/queries.ts";
import { createStore } from "../data/store.ts";
import { YouAre } from "./you-are.tsx";

export const startingWork = createStore(false);

function Form() {
  const names = (useProjects() ?? []).map(({ name }) => name);
  const [chosen, choose] = useState(useParam("project"));
  const project = names.find((name) => name === chosen) ?? names[0] ?? "";
  const [text, setText] = useSessionStorage({ key: "forgehand-new", defaultValue: "", getInitialValueInEffect: false });
  const [allGates, setAllGates] = useState(false);
  const [job, setJob] = useState<string>("Build");
  const isQuestion = job === "Ask";
  const { operator, isUnknown } = useOperator();
  const start = useMutation({
    mutationFn: (body: BodyOf<"startItem">) => postOnce<{ id: string; stage?: string }>("items", body),
    onSuccess({ id, stage }) {
      setText("");
      startingWork.set(false);
      if (stage) go({ item: id });
      else toast("It is stored, and shows under Not started until the forge has opened its issue.", "yellow");
    },
  });

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    start.mutate({ project, text, ...(isQuestion ? { isQuestion } : { allGates }), operator, channel: "board" });
  }

  return (
    <Stack component="form" onSubmit={submit}>
      <NativeSelect label="Project" data={names} value={project} onChange={(event) => choose(event.target.value)} />
      <SegmentedControl aria-label="Job" data={["Build", "Ask"]} value={job} onChange={setJob} />
      <Textarea
        label={isQuestion ? "What would you like to know?" : "What should be done?"}
        description={`This becomes an issue, with the first line as its title. ${isQuestion ? "An agent answers from the code, and changes nothing." : "Nothing is built until a plan is approved."}`}
        rows={6}
        data-autofocus
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      {!isQuestion && (
        <Checkbox
          label="Also ask about the architecture, and before each milestone"
          checked={allGates}
          onChange={(event) => setAllGates(event.target.checked)}
        />
      )}
      <YouAre untilChosen />
      {start.error && <Alert color="red">{start.error.message}</Alert>}
      <Button type="submit" loading={start.isPending} disabled={isUnknown || !text.trim()}>
        {isQuestion ? "Ask the question" : "Start planning"}
      </Button>
    </Stack>
  );
}

export function NewWork() {
  return (
    <Modal
      opened={startingWork.useValue()}
      onClose={() => startingWork.set(false)}
      title={<b>New work</b>}
      size="lg"
      closeButtonProps={{ "aria-label": "Close" }}
    >
      <Form />
    </Modal>
  );
}
