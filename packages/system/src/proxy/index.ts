export { type HostProxy, hostProxyFor, ProxyFailure } from "./choose.ts";
export { askForTunnel, connectToProxy, proxyLogin, refusedBy } from "./connect.ts";
