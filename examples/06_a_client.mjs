// Talk to `larc serve` from plain JavaScript: node examples/06_a_client.mjs http://127.0.0.1:8765

const address = process.argv[2] ?? "http://127.0.0.1:8765";
const headers = { "Content-Type": "application/json" };
if (process.env.LARC_TOKEN) headers.Authorization = `Bearer ${process.env.LARC_TOKEN}`;

async function call(method, path, fields) {
  const response = await fetch(new URL(path, address), { method, headers, body: JSON.stringify(fields) });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

const say = (text) => call("POST", "/scenes/example/ground", { text, conversation: "me" });

function show({ status, object, question, reason }) {
  console.log(`${status}: ${status === "found" ? `${object.id} at ${object.center}` : (question ?? reason)}`);
}

await call("PUT", "/scenes/example", {
  objects: [
    { id: "t1", label: "table", center: [2, 1, 0.45], size: [1.2, 0.8, 0.9] },
    { id: "c1", label: "counter", center: [5, 1, 0.4], size: [2, 0.6, 0.8] },
    { id: "m1", label: "mug", color: "red", center: [2, 1, 0.95], size: [0.1, 0.1, 0.1] },
    { id: "m2", label: "mug", color: "white", center: [5, 1, 0.85], size: [0.1, 0.1, 0.1] },
  ],
});
show(await say("bring me the mug"));
show(await say("the white one"));

await call("PATCH", "/scenes/example", { objects: [{ id: "m2", center: [2.3, 1, 0.95] }] });
show(await say("pick it up"));
console.log("mugs on the table:", (await say("how many mugs are on the table?")).value);

await call("DELETE", "/scenes/example");
