package dev.keyturn.token.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The Secrets that the user's kubectl reaches. A key is {@code NAMESPACE/SECRET/FIELD}. */
record KubernetesStore(CommandStore commands) implements StoreClient {
    /** These kinds are large or many, and are Kubernetes' and Helm's own. */
    private static final String OF_APPLICATIONS =
            " '--field-selector=type!=helm.sh/release.v1,type!=kubernetes.io/service-account-token'";

    /** Names a field of the Secret that has this route in the API. */
    private record Key(String route, String field) {
        static Key of(String key) {
            String[] parts = key.split("/", -1);
            if (parts.length != 3
                    || !Stream.of(parts[0], parts[1]).allMatch(name -> name.matches("[a-z0-9][a-z0-9.-]*"))) {
                throw new KeyturnException(
                        ErrorCode.STORE_UNUSABLE,
                        "it does not name a field of a Secret",
                        "write it like NAMESPACE/SECRET/FIELD");
            }
            return new Key("/api/v1/namespaces/" + parts[0] + "/secrets/" + parts[1], parts[2]);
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

        commands.feed(
                commands.command(commands.store().put().text() + " --raw " + place.route() + " -f -"),
                secret.with("data", data).json());
    }

    @Override
    public String source() {
        return commands.source();
    }

    @Override
    public Optional<String> obstacle(String key) {
        return Optional.of("the Secret is immutable")
                .filter(words -> secret(Key.of(key)).text("immutable").equals("true"));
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
            if (!pod.text("status", "phase").matches("Succeeded|Failed")) {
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
            return get(what + " --all-namespaces -o json").elements("items");
        } catch (KeyturnException e) {
            List<Printed> own = get(what + " -o json").elements("items");
            listing.unread.add(new NotChecked("the other namespaces", e.getMessage()));
            return own;
        }
    }

    /** Returns the fields that the pod has in its environment or in a volume. */
    private static Stream<String> keysReadBy(Printed pod, Set<String> keys) {
        String namespace = namespaceOf(pod) + "/";
        Set<String> fields = new HashSet<>();
        Set<String> whole = new HashSet<>();
        for (String kind : List.of("containers", "initContainers")) {
            for (Printed container : pod.elements("spec", kind)) {
                for (Printed variable : container.elements("env")) {
                    Printed reference = variable.at("valueFrom", "secretKeyRef");
                    fields.add(namespace + reference.text("name") + "/" + reference.text("key"));
                }
                container
                        .elements("envFrom")
                        .forEach(source -> whole.add(namespace + source.text("secretRef", "name")));
            }
        }
        for (Printed volume : pod.elements("spec", "volumes")) {
            whole.add(namespace + volume.text("secret", "secretName"));
            for (Printed source : volume.elements("projected", "sources")) {
                whole.add(namespace + source.text("secret", "name"));
            }
        }
        return keys.stream()
                .filter(key -> fields.contains(key) || whole.contains(key.substring(0, key.lastIndexOf('/'))));
    }

    /** A job's pod ends by itself. One that nothing owns can only be deleted. */
    private Optional<Reader> restartOf(Printed pod) {
        Printed owner =
                pod.elements("metadata", "ownerReferences").stream().findFirst().orElse(new Printed(null));
        String name = owner.text("name");
        String hash = "-" + pod.text("metadata", "labels", "pod-template-hash");
        String workload = switch (owner.text("kind")) {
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
                .filter(reader -> !owner.text("kind").equals("Job"));
    }

    private Printed secret(Key key) {
        return get("--raw " + key.route());
    }

    private Printed get(String arguments) {
        String command = commands.store().get().text() + " " + arguments;
        return Printed.parse(commands.fetch(commands.command(command), "get"));
    }

    private static String namespaceOf(Printed object) {
        return object.text("metadata", "namespace");
    }

    private static String nameOf(Printed object) {
        return object.text("metadata", "name");
    }

    private static String decoded(Printed value) {
        return new String(Base64.getDecoder().decode(value.text()), UTF_8);
    }
}
