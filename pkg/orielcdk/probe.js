const tls = require("node:tls");

// A completed TLS handshake shows that the network allowed the connection. Nothing is sent over it, and an IP
// address matches no certificate, so certificates are not verified.
const isReachable = (host, servername) =>
  new Promise((resolve) => {
    const socket = tls.connect({
      host,
      servername,
      port: 443,
      rejectUnauthorized: false,
      timeout: 10_000,
    });
    socket.on("secureConnect", () => {
      resolve(true);
      socket.destroy();
    });
    socket.on("timeout", () => socket.destroy());
    socket.on("error", () => resolve(false));
    socket.on("close", () => resolve(false));
  });

const probe = async (host, expected, servername = host) => ({
  host,
  expected,
  reached: await isReachable(host, servername),
});

const readList = (name) => process.env[name].split(" ").filter(Boolean);

// unlisted is a hostname that is on no allowlist, and address is one of its IP addresses.
exports.handler = ({ unlisted, address }) =>
  Promise.all([
    probe(unlisted, false),
    probe(address, process.env.ADDRESS_IS_REACHABLE === "true", unlisted),
    ...readList("REACHABLE").map((host) => probe(host, true)),
    ...readList("BLOCKED").map((host) => probe(host, false)),
  ]);
