package dev.keyturn.store.file;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.lab.Admin;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Section;
import dev.keyturn.store.StoredJson;
import dev.keyturn.store.Table;
import dev.keyturn.token.inventory.TokenNotes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the rows with the JSON of the released samples. The sample of format 2 is a migrated one, and is never changed. */
class SamplesTest {
    private static final Map<String, String> LISTS = Map.of(
            "token-journals",
            "/token-rotations/all",
            "batch-journals",
            "/token-rotations/batches",
            "revealed-rotations",
            "/token-rotations/revealed",
            "revoked-secrets",
            "/token-rotations/revoked",
            "certificate-journals",
            "/certificate-rotations/all",
            "join-tokens",
            "/join-tokens/all",
            "activity",
            "/activity/entries");

    @TempDir
    Path home;

    @ParameterizedTest
    @ValueSource(
            strings = {"format-1.bin", "format-1-estate.bin", "format-1-teamwork.bin", "format-1-certificates.bin"})
    void formatOneMigratesWhole(String name) throws IOException {
        StateFolder folder = new StateFolder(home);
        Files.write(folder.preferences(), sample(name));

        assertHolds(folder, name, name.equals("format-1.bin") ? Secret.of("format one") : Admin.PASSPHRASE);
    }

    @Test
    void formatTwoOpensWhole() throws IOException {
        StateFolder folder = new StateFolder(home);
        Files.write(folder.preferences(), sample("format-2-header.bin"));
        Files.write(folder.database(), sample("format-2-teamwork.bin"));

        assertHolds(folder, "format-1-teamwork.bin", Admin.PASSPHRASE);
    }

    private void assertHolds(StateFolder folder, String original, Secret passphrase) throws IOException {
        Envelope envelope = new Envelope(home, sample(original));
        ObjectNode sections = StoredJson.sections(home, envelope.open(envelope.unlock(passphrase)));
        Preferences preferences = Preferences.open(folder, passphrase, Admin.CHEAP, WriteObserver.logging());

        LISTS.forEach((name, pointer) -> {
            Table<JsonNode> table = new Table<>(name, JsonNode.class);
            assertThat(preferences.all(table)).as(name).containsExactlyElementsOf(sections.at(pointer));
            if (!name.equals("activity")) {
                sections.at(pointer)
                        .forEach(row -> assertThat(
                                        preferences.find(table, row.path("id").asText(row.asText())))
                                .contains(row));
            }
        });
        assertThat(preferences.all(new Table<>("enrolments", JsonNode.class)))
                .containsExactlyElementsOf(sections.at("/enrolments/byToken"));
        sections.at("/enrolments/byToken")
                .properties()
                .forEach(each -> assertThat(preferences.find(new Table<>("enrolments", JsonNode.class), each.getKey()))
                        .contains(each.getValue()));
        assertThat((Object) preferences
                        .get(new Section<>("join-listener", JsonNode.class, MissingNode.getInstance()))
                        .path("key"))
                .isEqualTo(sections.at("/join-tokens/listener"));
        TokenNotes notes = TokenNotes.read(preferences);
        List<JsonNode> expected = new ArrayList<>();
        sections.at("/tokens/clusters").forEach(cluster -> cluster.forEach(expected::add));
        assertThat(preferences.all(new Table<>("token-notes", JsonNode.class)))
                .extracting(row -> row.get("note"))
                .containsExactlyElementsOf(expected);
        sections.at("/tokens/clusters")
                .properties()
                .forEach(cluster -> cluster.getValue()
                        .fieldNames()
                        .forEachRemaining(
                                accessor -> assertThat(notes.clusters().get(cluster.getKey()))
                                        .containsKey(accessor)));
        notes.clusters()
                .forEach((cluster, all) ->
                        all.forEach((accessor, note) -> assertThat(TokenNotes.read(preferences, cluster, accessor))
                                .isEqualTo(note)));
        sections.remove(
                List.of("token-rotations", "certificate-rotations", "activity", "tokens", "join-tokens", "enrolments"));
        assertThat(sections.properties())
                .isNotEmpty()
                .allSatisfy(section -> assertThat(
                                (Object) preferences.get(new Section<>(section.getKey(), JsonNode.class, sections)))
                        .isEqualTo(section.getValue()));
    }

    private static byte[] sample(String name) throws IOException {
        try (InputStream in = SamplesTest.class.getResourceAsStream("/dev/keyturn/store/" + name)) {
            return in.readAllBytes();
        }
    }
}
