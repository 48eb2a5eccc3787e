import type { BodyOf } from "@forgehand/shared/api";
import { Alert, Button, Checkbox, Modal, NativeSelect, SegmentedControl, Stack, Textarea } from "@mantine/core";
import { useSessionStorage } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import type { SyntheticEvent } from "react";
import { toast, useOperator } from "../data/actions.ts";
import { go, useParam } from "../data/address.ts";
import { postOnce } from "../data/http.ts";
import { useProjects } from "../data/queries.ts";
import { createStore } from "../data/store.ts";
import { YouAre } from "./you-are.tsx";

export const startingWork = createStore(false);

type Draft = { text: string; project: string | null; job: string; allGates: boolean };
const BLANK: Draft = { text: "", project: null, job: "Build", allGates: false };

/** The text and its choices are kept together, so that reopening the form cannot send it to another project. */
function useDraft() {
  const [draft, store] = useSessionStorage({
    key: "forgehand-new-work",
    defaultValue: BLANK,
    getInitialValueInEffect: false,
  });
  const filtered = useParam("project");
  const names = (useProjects() ?? []).map(({ name }) => name);
  const project = draft.project ?? names.find((name) => name === filtered) ?? names[0] ?? null;
  return {
    ...draft,
    project: project ?? "",
    names: [...new Set(project ? [...names, project] : names)],
    change: (changes: Partial<Draft>) => store({ ...draft, project, ...changes }),
    clear: () => store(BLANK),
  };
}

function Form() {
  const { text, project, job, allGates, names, change, clear } = useDraft();
  const isQuestion = job === "Ask";
  const { operator, isUnknown } = useOperator();
  const start = useMutation({
    mutationFn: (body: BodyOf<"startItem">) => postOnce<{ id: string; stage?: string }>("items", body),
    onSuccess({ id, stage }) {
      clear();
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
      <NativeSelect
        label="Project"
        data={names}
        value={project}
        onChange={(event) => change({ project: event.target.value })}
      />
      <SegmentedControl
        aria-label="Job"
        data={["Build", "Ask"]}
        value={job}
        onChange={(chosen) => change({ job: chosen })}
      />
      <Textarea
        label={isQuestion ? "What would you like to know?" : "What should be done?"}
        description={`This becomes an issue, with the first line as its title. ${isQuestion ? "An agent answers from the code, and changes nothing." : "Nothing is built until a plan is approved."}`}
        rows={6}
        data-autofocus
        value={text}
        onChange={(event) => change({ text: event.target.value })}
      />
      {!isQuestion && (
        <Checkbox
          label="Also ask about the architecture, and before each milestone"
          checked={allGates}
          onChange={(event) => change({ allGates: event.target.checked })}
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
    <Modal.Root opened={startingWork.useValue()} onClose={() => startingWork.set(false)} size="lg">
      <Modal.Overlay />
      <Modal.Content>
        <Modal.Header role="none">
          <Modal.Title fw={700}>New work</Modal.Title>
          <Modal.CloseButton aria-label="Close" />
        </Modal.Header>
        <Modal.Body>
          <Form />
        </Modal.Body>
      </Modal.Content>
    </Modal.Root>
  );
}
