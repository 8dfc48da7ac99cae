package dev.keyturn.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFilesTest {
    @TempDir
    Path folder;

    @Test
    void aNewFileIsForItsOwnerAlone() throws IOException {
        AtomicFiles.write(folder.resolve("new"), new byte[] {1});
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve("new"))))
                .isEqualTo("rw-------");
    }

    @Test
    void aLinkStaysALinkAndItsTargetKeepsItsMode() throws IOException {
        Path target = Io.write(Files.createDirectory(folder.resolve("real")).resolve("token"), "old");
        Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("r--r-----"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("real/token"));
        AtomicFiles.write(link, "new".getBytes(UTF_8));
        assertThat(link).isSymbolicLink();
        assertThat(target).hasContent("new");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(target)))
                .isEqualTo("r--r-----");
    }

    @Test
    void aReplacedFileKeepsItsOwner() throws IOException {
        assumeTrue(System.getProperty("user.name").equals("root"), "only root can give a file away");
        Path file = Io.write(folder.resolve("token"), "old");
        Files.setAttribute(file, "unix:uid", 4242);
        Files.setAttribute(file, "unix:gid", 4343);
        AtomicFiles.write(file, new byte[] {1});
        assertThat(Files.readAttributes(file, "unix:uid,gid"))
                .containsEntry("uid", 4242)
                .containsEntry("gid", 4343);
    }

    @Test
    void aReplacedFileKeepsItsAccessListAndAttributes() throws IOException {
        Shell.requireAccessListTools();
        Shell shell = new Shell(folder);
        shell.run(
                "echo a longer text >metrics; chmod 600 metrics; setfacl -m u:1234:r metrics; setfattr -n user.a -v b metrics");
        String attributes = shell.attributesOf("metrics");

        AtomicFiles.write(folder.resolve("metrics"), "new".getBytes(UTF_8));

        assertThat(Io.read(folder.resolve("metrics"))).isEqualTo("new");
        assertThat(shell.attributesOf("metrics")).isEqualTo(attributes).contains("user:1234:r--", "group::---");
    }

    @Test
    void aDraftLeftByACrashGoesWithTheNextWrite() throws IOException {
        Io.write(folder.resolve(".token.keyturn-draft"), "half a secret");
        AtomicFiles.write(folder.resolve("token"), new byte[] {1});
        assertThat(Io.filesUnder(folder)).containsExactly(folder.resolve("token"));
    }

    @Test
    void aFolderOrALoopOfLinksIsRefused() throws IOException {
        Path loop = Files.createSymbolicLink(folder.resolve("loop"), Path.of("loop"));
        assertThatThrownBy(() -> AtomicFiles.write(loop, new byte[0])).hasMessageContaining("symbolic links");
        assertThatThrownBy(() -> AtomicFiles.write(folder, new byte[0])).hasMessageContaining("not a regular file");
    }
}
