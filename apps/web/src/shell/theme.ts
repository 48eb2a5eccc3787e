import { type CSSVariablesResolver, createTheme } from "@mantine/core";

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: 7,
  defaultRadius: "md",
  respectReducedMotion: true,
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  headings: { fontWeight: "650" },
  colors: {
    dark: [
      "#e3e6ec",
      "#c3c9d4",
      "#9aa3b2",
      "#6b7485",
      "#323948",
      "#2a303d",
      "#212631",
      "#191d26",
      "#141820",
      "#0f1218",
    ],
  },
  components: {
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600, lts: 0 } },
    // The placeholder is a child that a menu may not have, and a portal puts the menu outside every landmark.
    Menu: { defaultProps: { withInitialFocusPlaceholder: false, withinPortal: false, returnFocus: true } },
  },
});

/** The library's own shades are too light for white text. */
const FILLS = {
  "--mantine-color-red-filled": "#c92a2a",
  "--mantine-color-red-filled-hover": "#b02525",
  "--mantine-color-orange-filled": "#c2410c",
};

export const variables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    ...FILLS,
    "--mantine-color-red-light-color": "#b02525",
    "--mantine-color-orange-light-color": "#a63a0a",
    "--mantine-color-yellow-light-color": "#8a5300",
    "--mantine-color-teal-light-color": "#066b4c",
    "--mantine-color-blue-light-color": "#155a9a",
    "--mantine-color-anchor": "#3b5bdb",
    "--mantine-color-placeholder": "#6b7485",
    "--mantine-color-text": "#1b1f27",
    "--mantine-color-dimmed": "#5b6472",
    "--page": "#f5f6f8",
    "--well": "#eceef2",
    "--line": "#dfe2e8",
    "--bad": "#c92a2a",
    "--open": "#087f5b",
    "--merged": "#6741d9",
  },
  dark: {
    ...FILLS,
    "--mantine-color-placeholder": "#9aa3b2",
    "--page": "#0f1218",
    "--well": "#141820",
    "--line": "#2a303d",
    "--bad": "#ff8787",
    "--open": "#38d9a9",
    "--merged": "#b197fc",
  },
});
