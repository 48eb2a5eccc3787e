import { cut } from "@forgehand/shared/text";
import { code, codeBlock, paragraphs } from "./markdown.ts";

/** The model's name is a run's own word. */
export const whatPriceToSet = ({ agent, model }: { agent: string; model: string }) =>
  paragraphs(
    `A limit in dollars applies here, and I know no price for the model ${code(cut(model, 100))}, so I have not let the agent use it. Set ${code(`agents.${agent}.prices`)} in the configuration to the provider's prices, in US dollars a million tokens. For example:`,
    codeBlock("prices: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 }"),
  );
