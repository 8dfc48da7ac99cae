package dev.keyturn.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.file.InputFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SshConfigTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void theHostsOfAllFilesAreFoundHoweverTheyAreWritten(String lineEnd) throws IOException {
        Path folder = Files.createDirectories(
                Path.of(root + InputFiles.path("~/.ssh/conf.d").toString()));
        Files.writeString(
                folder.resolveSibling("config"),
                String.join(
                        lineEnd,
                        "\ufeffHost bastion web-* !web-9 # the way in",
                        "  HostName 192.0.2.1",
                        "# Host retired",
                        "host=\"db\"",
                        "Include conf.d/* config absent",
                        "Host *",
                        ""));
        Files.writeString(folder.resolve("team"), "\tHOST\tci" + lineEnd);

        SshConfig config = SshConfig.read(Map.of(Hosts.SEARCH_ROOT, root.toString()));

        assertThat(config.hosts()).containsExactly("bastion", "web-*", "db", "ci");
        assertThat(config.aliases()).containsExactly("bastion", "db", "ci");
    }

    @Test
    void withNoFileNothingIsSuggested() {
        assertThat(SshConfig.read(Map.of(Hosts.SEARCH_ROOT, root.toString())).hosts())
                .isEmpty();
    }
}
