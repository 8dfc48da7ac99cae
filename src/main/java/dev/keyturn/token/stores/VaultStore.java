package dev.keyturn.token.stores;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Vault, through the user's own program and login. A key is the path of a secret in a KV engine, followed by {@code %FIELD} for
 * another field than the usual one; or it is {@code MOUNT/config/access}, the token of a Consul secrets engine.
 */
record VaultStore(CommandStore commands, String usualField) implements StoreClient {
    private static final Pattern PRESET = Pattern.compile(
            "vault kv get -field=(" + SecretStore.NAME + ") \\{key}\\nvault kv (?:patch|put) \\{key} \\1=-");
    private static final String ENGINE_ACCESS = "config/access";

    /** Returns empty unless the store has the commands of {@link SecretStore#vault}, and no others. */
    static Optional<StoreClient> of(CommandStore commands) {
        Matcher preset = PRESET.matcher(String.join("\n", commands.store().commands()));
        return preset.matches() ? Optional.of(new VaultStore(commands, preset.group(1))) : Optional.empty();
    }

    @Override
    public String read(String key) {
        return engineAccess(key)
                .map(access -> access.text("token"))
                .orElseGet(
                        () -> VaultSecret.fieldsIn(ask("kv get", pathOf(key))).text(fieldOf(key)));
    }

    /** Only version 2 of the KV engine can patch a field. Anything else is read whole and written whole. */
    @Override
    public void write(String key, String text) {
        Optional<Printed> access = engineAccess(key);
        if (access.isPresent()) {
            commands.feed(
                    commands.command("vault write " + key + " -"),
                    access.get().with("token", new Printed(text)).json());
            return;
        }
        Printed reply = ask("kv get", pathOf(key));
        if (VaultSecret.isVersioned(reply) && VaultSecret.fieldsIn(reply).isPresent()) {
            commands.feed(commands.command("vault kv patch " + pathOf(key) + " " + fieldOf(key) + "=-"), text);
        } else {
            commands.feed(
                    commands.command("vault kv put " + pathOf(key) + " -"),
                    VaultSecret.fieldsIn(reply)
                            .with(fieldOf(key), new Printed(text))
                            .json());
        }
    }

    @Override
    public String source() {
        return "Vault";
    }

    @Override
    public String entryOf(String key) {
        return pathOf(key).replaceFirst("^/+", "") + "%" + fieldOf(key);
    }

    @Override
    public void list(StoreListing listing) {
        Map<String, Printed> mounts = mounts();
        Set<String> known = listing.known().stream()
                .map(VaultStore::pathOf)
                .filter(path -> !path.endsWith(ENGINE_ACCESS))
                .collect(toSet());
        listing.each(known, path -> readFields(path, listing));
        listing.each(
                ofType(mounts, "consul"),
                mount -> listing.add(
                        mount + ENGINE_ACCESS, rawAccess(mount, mounts).text("token")));
        List<String> folders = ofType(mounts, "kv|generic");
        while (!folders.isEmpty()) {
            Set<String> paths = new ConcurrentSkipListSet<>();
            listing.each(folders, folder -> namesIn(folder).forEach(name -> paths.add(folder + name)));
            listing.each(
                    paths.stream()
                            .filter(path -> !path.endsWith("/") && !known.contains(path))
                            .toList(),
                    path -> readFields(path, listing));
            folders = paths.stream().filter(path -> path.endsWith("/")).toList();
        }
    }

    private void readFields(String path, StoreListing listing) {
        VaultSecret.fieldsIn(ask("kv get", path)).fields().forEach((field, value) -> {
            // A field that is no text cannot be written back as it was, and gets a key that no holder can have.
            String suffix = value.value() instanceof String ? "" : " (JSON)";
            listing.add((field.equals(usualField) ? path : path + "%" + field) + suffix, value.text());
        });
    }

    private List<String> namesIn(String folder) {
        return ask("kv list", folder).elements().stream().map(Printed::text).toList();
    }

    /** Returns the mounts that the login may use, which this route tells any token. */
    private Map<String, Printed> mounts() {
        return ask("read", "sys/internal/ui/mounts").at("data", "secret").fields();
    }

    private static List<String> ofType(Map<String, Printed> mounts, String types) {
        return mounts.entrySet().stream()
                .filter(mount -> mount.getValue().text("type").matches(types))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Returns empty unless the key is the configuration of a Consul secrets engine. */
    private Optional<Printed> engineAccess(String key) {
        Map<String, Printed> mounts = key.endsWith("/" + ENGINE_ACCESS) ? mounts() : Map.of();
        return ofType(mounts, "consul").stream()
                .filter(mount -> key.equals(mount + ENGINE_ACCESS))
                .findFirst()
                .map(mount -> rawAccess(mount, mounts));
    }

    /** The engine itself never shows its token. Only the route to Vault's raw storage does, where that is switched on. */
    private Printed rawAccess(String mount, Map<String, Printed> mounts) {
        String id = requireNonNull(mounts.get(mount)).text("uuid");
        try {
            return Printed.parse(ask("read", PlainText.shellWord("sys/raw/logical/" + id + "/" + ENGINE_ACCESS))
                    .text("data", "value"));
        } catch (KeyturnException e) {
            throw new KeyturnException(
                    ErrorCode.STORE_UNUSABLE,
                    "Vault does not show which token this Consul secrets engine has. It is one that may write ACLs, and takes a run holder",
                    "",
                    e);
        }
    }

    /** Returns an empty value for a path that has nothing. Vault's program then exits with 2, and says so or says nothing. */
    private Printed ask(String verb, String path) {
        return commands.workstation()
                .fetchUnless(
                        failure -> failure.status() == 2
                                && (failure.output().isBlank()
                                        || failure.output().startsWith("No value found at")),
                        commands.command("vault " + verb + " -format=json " + path),
                        "vault " + verb)
                .map(printed -> Printed.parse(printed.reveal()))
                .orElse(new Printed(null));
    }

    private static String pathOf(String key) {
        return key.replaceFirst("%[^/%]*$", "");
    }

    private String fieldOf(String key) {
        return pathOf(key).equals(key) ? usualField : key.substring(pathOf(key).length() + 1);
    }
}
