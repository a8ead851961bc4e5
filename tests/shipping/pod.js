// Validates a pod and its ConfigMap against the Kubernetes API, and prints navgated's config.
"use strict";

const assert = require("assert").strict;
const fs = require("fs");
const path = require("path");
const models = require("kubernetes-models/v1");
const yaml = require("yaml");

const [configMap, pod] = yaml.parseAllDocuments(fs.readFileSync(process.argv[2], "utf8"))
  .map((document) => document.toJS());
new models.ConfigMap(configMap).validate();
new models.Pod(pod).validate();

// The schemas let unknown keys pass, so look for each key in the API's types as well.
const folder = path.dirname(require.resolve("kubernetes-models/v1"));
const declared = [folder, `${folder}/../../@kubernetes-models/apimachinery/apis/meta/v1`]
  .flatMap((place) => fs.readdirSync(place).filter((name) => name.endsWith(".d.ts"))
    .map((name) => fs.readFileSync(`${place}/${name}`, "utf8"))).join("");
JSON.stringify(pod, (key, value) => {
  assert.ok(/^\d*$/.test(key) || new RegExp(`"${key}"\\??:`).test(declared), `Unknown key ${key}`);
  return ["labels", "requests", "limits"].includes(key) ? undefined : value;
});

const config = JSON.parse(configMap.data["navgated.json"]);
assert.ok(!pod.spec.initContainers, "The kubelet maps no hostPort of an init container");
const sidecar = pod.spec.containers.find(({name}) => name === "navgate");
assert.ok(sidecar.ports.find(({name}) => name === "clients").hostPort, "Players need a way in");
for (const {name, containerPort} of sidecar.ports) {
  assert.equal(config.listen[name], `0.0.0.0:${containerPort}`);
}
for (const container of pod.spec.containers) {
  const mount = container.volumeMounts.find(({name}) => name === "control");
  assert.equal(`${mount.mountPath}/secret`, config.control_secret_file);
}
const state = sidecar.volumeMounts.find(({name}) => name === "state");
assert.equal(path.dirname(config.state_directory), state.mountPath);
assert.equal(config.listen.tls.control, false, "The battle server has no certificate to trust");
console.log(JSON.stringify(config));
