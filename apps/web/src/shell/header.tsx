import { ActionIcon, Button, Menu, NativeSelect, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import {
  KebabHorizontalIcon,
  MoonIcon,
  PauseIcon,
  PlayIcon,
  PlusIcon,
  RepoIcon,
  SignOutIcon,
  StackIcon,
  SunIcon,
} from "@primer/octicons-react";
import { useAction } from "../data/actions.ts";
import { go, useParam } from "../data/address.ts";
import { connection } from "../data/live.ts";
import { useOverview, useProjects } from "../data/queries.ts";
import logo from "../logo.svg";
import { capital } from "../text/words.ts";
import { Navigation } from "./navigation.tsx";
import { startingWork } from "./new-work.tsx";
import { YouAre } from "./you-are.tsx";

function ProjectFilter() {
  const project = useParam("project");
  const names = new Set([...(useProjects() ?? []).map(({ name }) => name), ...(project ? [project] : [])]);
  return (
    <NativeSelect
      aria-label="Project"
      leftSection={<RepoIcon />}
      value={project ?? ""}
      data={[{ value: "", label: "All projects" }, ...names]}
      onChange={(event) => go({ project: event.currentTarget.value })}
    />
  );
}

function More() {
  const overview = useOverview();
  const chosen = useParam("project");
  const project = overview?.paused.all ? null : chosen;
  const isPaused = overview?.paused.all || (project !== null && overview?.paused.projects.includes(project));
  const pause = useAction(isPaused ? "unpause" : "pause");
  const isDark = useComputedColorScheme() === "dark";
  const { setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  return (
    <Menu position="bottom-end" width={220} shadow="md">
      <Menu.Target>
        <ActionIcon variant="default" size={36} aria-label="More">
          <KebabHorizontalIcon />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item leftSection={isPaused ? <PlayIcon /> : <PauseIcon />} onClick={() => pause.mutate({ project })}>
          {isPaused ? "Unpause" : "Pause"} {project ?? "all projects"}
        </Menu.Item>
        <Menu.Item leftSection={<StackIcon />} component="a" href="queues">
          Queues
        </Menu.Item>
        <Menu.Item
          leftSection={isDark ? <SunIcon /> : <MoonIcon />}
          onClick={() => setColorScheme(isDark ? "light" : "dark")}
        >
          {isDark ? "Light" : "Dark"} theme
        </Menu.Item>
        <Menu.Divider />
        <Menu.Item leftSection={<SignOutIcon />} onClick={() => document.forms.namedItem("logout")?.submit()}>
          Log out
        </Menu.Item>
        <Menu.Label>Forgehand {overview?.version}</Menu.Label>
      </Menu.Dropdown>
    </Menu>
  );
}

export function Header() {
  const state = connection.useValue();
  const hasSheet = useParam("item") !== null;
  useHotkeys(hasSheet ? [] : [["n", () => startingWork.set(true)]]);
  return (
    <header className="top">
      <div className="brand">
        <img src={logo} alt="" width={28} height={28} />
        <h1>Forgehand</h1>
        <span className="connection" data-state={state} role="status">
          {capital(state)}
        </span>
      </div>
      <Navigation />
      <div className="choices">
        <ProjectFilter />
        <YouAre />
      </div>
      <Button px={10} aria-label="New work" aria-keyshortcuts="n" onClick={() => startingWork.set(true)}>
        <PlusIcon />
        <span className="roomy">New work</span>
      </Button>
      <More />
      <form name="logout" method="post" action="logout" hidden />
    </header>
  );
}
