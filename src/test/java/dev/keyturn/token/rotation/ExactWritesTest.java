package dev.keyturn.token.rotation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Shell;
import dev.keyturn.lab.Sshd;
import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A rotation and its rollback change the secret in a file, a key or a store's entry, and nothing else. */
class ExactWritesTest extends OnSharedConsul {
    @RegisterExtension
    final Sshd sshd = new Sshd();

    @Test
    void filesHereAndOverSshKeepAllButTheSecret() {
        Shell.requireAccessListTools();
        RawConsul.Token old = api.token(name, READ_KEYS);
        admin.environment.putAll(sshd.environment());
        admin.run("host", "add", "c1", "--ssh", "c1").exits(0);
        admin.file("here", manifest(old.secret()));
        admin.file("there", manifest(old.secret()));
        Shell shell = new Shell(admin.path(""));
        shell.run(
                "chmod 600 here there; setfacl -m u:1234:r here there; setfattr -n user.a -v b here there; ln there twin");
        String attributes = shell.attributesOf("here there");

        thereAndBack(old, List.of("file:" + admin.path("here"), "file@c1:" + admin.path("there")), secret -> {
            assertThat(List.of("here", "there", "twin"))
                    .allSatisfy(file -> assertThat(Io.read(admin.path(file))).isEqualTo(manifest(secret)));
            assertThat(shell.attributesOf("here there")).isEqualTo(attributes);
        });
    }

    @Test
    void keysKeepTheirFlagsAndLocksWhateverTheirNames() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        String session =
                api.put("session/create", Map.of("TTL", "5m")).path("ID").asText();
        BigInteger flags = new BigInteger("18446744073709551615");
        String value = base64(manifest(old.secret()));
        transaction(Map.of("Verb", "lock", "Key", "exact/held", "Value", value, "Flags", flags, "Session", session));
        transaction(Map.of("Verb", "set", "Key", "exact//odd/../key", "Value", value, "Flags", flags));
        Consumer<String> check = secret -> {
            JsonNode keys = api.get("kv/exact/?recurse");
            assertThat(keys.findValuesAsText("Value")).hasSize(2).containsOnly(base64(manifest(secret)));
            assertThat(keys.findValuesAsText("Flags")).containsOnly(flags.toString());
            assertThat(keys.findValuesAsText("Session")).containsExactly(session);
            assertThat(keys.findValuesAsText("LockIndex")).containsExactly("0", "1");
        };
        try {
            thereAndBack(old, List.of("kv:exact/held", "kv:exact//odd/../key"), check);
        } finally {
            api.put("session/destroy/" + session, "");
            api.delete("kv/exact/?recurse");
        }
    }

    @Test
    void aStoresEntryNeitherGainsNorLosesALineEndAndOneThatIsNoTextBlocks() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        String entry = admin.path("{key}").toString();
        admin.run("store", "add", "exact", "--get", "cat " + entry, "--put", "cat >" + entry)
                .exits(0);
        admin.run("store", "add", "echoing", "--get", "cat " + entry + "; echo", "--put", "cat >" + entry)
                .exits(0);
        Map<String, String> forms =
                Map.of("exact/a", "%s\n", "exact/b", "a: %s\n", "echoing/c", "%s", "echoing/d", "{\"a\": \"%s\"}");
        forms.forEach((place, form) -> admin.file(place.replaceFirst(".*/", ""), form.replace("%s", old.secret())));
        new Shell(admin.path("")).run("printf 'Z\\374rich ' | cat - a >latin");
        assertThat(admin.rotate(name, "--to", "store:exact/latin").exits(3).blockers())
                .containsExactly("store-unusable");

        thereAndBack(
                old,
                forms.keySet().stream().map(place -> "store:" + place).toList(),
                secret -> forms.forEach((place, form) -> assertThat(Io.read(admin.path(place.replaceFirst(".*/", ""))))
                        .isEqualTo(form.replace("%s", secret))));
    }

    /** Checks the holders after the rotation with the new secret, and after its rollback with the old. */
    private void thereAndBack(RawConsul.Token old, List<String> holders, Consumer<String> check) {
        Admin.Result done = admin.rotate(
                        name, holders.stream().map(holder -> "--to=" + holder).toArray(String[]::new))
                .exits(0);
        check.accept(newSecret(done));
        admin.rotation("rollback", done.text("id")).exits(0);
        check.accept(old.secret());
    }

    private void transaction(Map<String, Object> operation) {
        api.put("txn", List.of(Map.of("KV", operation)));
    }

    private static String manifest(String secret) {
        return "kind: Secret\r\ndata:\r\n  token: " + base64(secret + "\n") + "\r\nstringData:\r\n  copy: " + secret;
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
