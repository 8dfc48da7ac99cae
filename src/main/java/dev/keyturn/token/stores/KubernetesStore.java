package dev.keyturn.token.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The Secrets that the user's kubectl reaches. A key is {@code NAMESPACE/SECRET/FIELD}. */
record KubernetesStore(CommandStore commands) implements StoreClient {
    /** These kinds are large or many, and are Kubernetes' and Helm's own. */
    private static final String OF_APPLICATIONS =
            " '--field-selector=type!=helm.sh/release.v1,type!=kubernetes.io/service-account-token'";

    private record Key(String namespace, String secret, String field) {
        static Key of(String key) {
            String[] parts = key.split("/", -1);
            if (parts.length != 3
                    || !Stream.of(parts[0], parts[1]).allMatch(name -> name.matches("[a-z0-9][a-z0-9.-]*"))) {
                throw new KeyturnException(
                        ErrorCode.STORE_UNUSABLE,
                        "it does not name a field of a Secret",
                        "write it like NAMESPACE/SECRET/FIELD");
            }
            return new Key(parts[0], parts[1], parts[2]);
        }
    }

    @Override
    public String read(String key) {
        return decoded(secret(Key.of(key)).at("data", Key.of(key).field));
    }

    /** The Secret goes back as it came, with its version, so Kubernetes refuses it if somebody else has written since. */
    @Override
    public void write(String key, String text) {
        Key place = Key.of(key);
        Printed secret = secret(place);
        Printed data = secret.at("data")
                .with(place.field, new Printed(Base64.getEncoder().encodeToString(text.getBytes(UTF_8))));
        String route = "/api/v1/namespaces/" + place.namespace + "/secrets/" + place.secret;
        commands.feed(
                commands.command(commands.store().put().text() + " --raw " + route + " -f -"),
                secret.with("data", data).json());
    }

    @Override
    public String source() {
        return commands.source();
    }

    @Override
    public Optional<String> obstacle(String key) {
        return Optional.of("the Secret is immutable")
                .filter(words -> secret(Key.of(key)).at("immutable").text().equals("true"));
    }

    @Override
    public void list(StoreListing listing) {
        List<Printed> secrets = everywhere("secrets" + OF_APPLICATIONS, listing);
        List<Printed> pods = List.of();
        try {
            pods = everywhere("pods", listing);
        } catch (KeyturnException e) {
            listing.unread.add(new NotChecked("its pods", e.getMessage()));
        }
        for (Printed secret : secrets) {
            secret.at("data")
                    .fields()
                    .forEach((field, value) ->
                            listing.add(namespaceOf(secret) + "/" + nameOf(secret) + "/" + field, decoded(value)));
        }
        for (Printed pod : pods) {
            if (!pod.at("status", "phase").text().matches("Succeeded|Failed")) {
                restartOf(pod)
                        .ifPresent(reader -> keysReadBy(pod, listing.entries.keySet())
                                .forEach(key -> listing.readers
                                        .computeIfAbsent(key, any -> new ArrayList<>())
                                        .add(reader)));
            }
        }
    }

    /** A user who may not list the whole cluster may still list the namespace of the context. */
    private List<Printed> everywhere(String what, StoreListing listing) {
        try {
            return get(what + " --all-namespaces").at("items").elements().toList();
        } catch (KeyturnException e) {
            List<Printed> own = get(what).at("items").elements().toList();
            listing.unread.add(new NotChecked("the other namespaces", e.getMessage()));
            return own;
        }
    }

    /** Returns the fields that the pod has in its environment or in a volume. */
    private static Stream<String> keysReadBy(Printed pod, Set<String> keys) {
        List<Printed> containers = Stream.of("containers", "initContainers")
                .flatMap(kind -> pod.at("spec", kind).elements())
                .toList();
        List<Printed> volumes = pod.at("spec", "volumes").elements().toList();
        String namespace = namespaceOf(pod) + "/";
        Set<String> fields = containers.stream()
                .flatMap(container -> container.at("env").elements())
                .map(variable -> variable.at("valueFrom", "secretKeyRef"))
                .map(reference -> namespace + reference.at("name").text() + "/"
                        + reference.at("key").text())
                .collect(toSet());
        Set<String> whole = Stream.of(
                        containers.stream()
                                .flatMap(container -> container.at("envFrom").elements())
                                .map(source -> source.at("secretRef", "name")),
                        volumes.stream().map(volume -> volume.at("secret", "secretName")),
                        volumes.stream()
                                .flatMap(volume ->
                                        volume.at("projected", "sources").elements())
                                .map(source -> source.at("secret", "name")))
                .flatMap(names -> names)
                .map(name -> namespace + name.text())
                .collect(toSet());
        return keys.stream()
                .filter(key -> fields.contains(key) || whole.contains(key.substring(0, key.lastIndexOf('/'))));
    }

    /** A job's pod ends by itself. One that nothing owns can only be deleted. */
    private Optional<Reader> restartOf(Printed pod) {
        Printed owner =
                pod.at("metadata", "ownerReferences").elements().findFirst().orElse(new Printed(null));
        String name = owner.at("name").text();
        String hash = "-" + pod.at("metadata", "labels", "pod-template-hash").text();
        String workload = switch (owner.at("kind").text()) {
            case "ReplicaSet" ->
                name.endsWith(hash) ? "deployment/" + name.substring(0, name.length() - hash.length()) : "";
            case "StatefulSet" -> "statefulset/" + name;
            case "DaemonSet" -> "daemonset/" + name;
            default -> "";
        };
        String kubectl = commands.store()
                .get()
                .text()
                .replaceFirst("get$", PlainText.shellLine(List.of("-n", namespaceOf(pod))) + " ");
        String target = PlainText.shellWord(workload.isEmpty() ? "pod/" + nameOf(pod) : workload);
        String restart = workload.isEmpty()
                ? kubectl + "delete " + target
                : kubectl + "rollout restart " + target + " && " + kubectl + "rollout status " + target;
        return Optional.of(new Reader(target + " in " + namespaceOf(pod), commands.command(restart)))
                .filter(reader -> !owner.at("kind").text().equals("Job"));
    }

    private Printed secret(Key key) {
        return get("--raw /api/v1/namespaces/" + key.namespace + "/secrets/" + key.secret, "");
    }

    private Printed get(String what) {
        return get(what, " -o json");
    }

    private Printed get(String what, String format) {
        return Printed.parse(
                commands.fetch(commands.command(commands.store().get().text() + " " + what + format), "get"));
    }

    private static String namespaceOf(Printed object) {
        return object.at("metadata", "namespace").text();
    }

    private static String nameOf(Printed object) {
        return object.at("metadata", "name").text();
    }

    private static String decoded(Printed value) {
        return new String(Base64.getDecoder().decode(value.text()), UTF_8);
    }
}
