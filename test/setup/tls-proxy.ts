import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** Serves `target` under `prefix`, with a certificate from a CA that it makes in `folder`. */
export async function startTlsProxy(folder, target, prefix, names = "IP:127.0.0.1") {
  const issue = (name, ...more) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const args = ["req", "-x509", ...key, "-out", `${name}.pem`, "-subj", `/CN=${name}`, "-days", "1", ...more];
    execFileSync("openssl", args, { cwd: folder, stdio: "pipe" });
  };
  issue("ca");
  const extensions = ["-addext", `subjectAltName=${names}`, "-addext", "basicConstraints=CA:FALSE"];
  issue("proxy", "-CA", "ca.pem", "-CAkey", "ca.key", ...extensions);

  const paths = [];
  const [key, cert] = ["proxy.key", "proxy.pem"].map((name) => readFileSync(join(folder, name)));
  const server = createServer({ key, cert }, (incoming, outgoing) => {
    const { url, method, headers } = incoming;
    if (!url.startsWith(`${prefix}/`)) return void outgoing.writeHead(404).end();
    paths.push(url);
    const onward = request(target + url.slice(prefix.length), { method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward).on("error", () => outgoing.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `https://127.0.0.1:${server.address().port}${prefix}`;
  return { url, caFile: join(folder, "ca.pem"), tls: { key, cert }, paths };
}
