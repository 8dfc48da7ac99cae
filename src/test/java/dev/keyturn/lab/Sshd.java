package dev.keyturn.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A real sshd on loopback, and an ssh on PATH that has a config of its own. It knows the hosts lab, lab-*, c1, c2, s1,
 * behind (through lab), stranger (no known key), changed (another key), keyless and, under root, lowly (as nobody).
 */
public final class Sshd implements BeforeEachCallback, AfterEachCallback {
    public static final boolean ROOT = System.getProperty("user.name").equals("root");

    private Path folder;
    private Process server;

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        EveryTest.requireServersAllowed();
        Path sshd = Programs.onPath("sshd")
                .or(() -> Optional.of(Path.of("/usr/sbin/sshd")).filter(Files::isExecutable))
                .orElseThrow(() -> Programs.unavailable("OpenSSH's server is not installed"));
        Path ssh = Programs.onPath("ssh").orElseThrow(() -> Programs.unavailable("OpenSSH's client is not installed"));
        folder = Files.createTempDirectory("keyturn-sshd");
        if (ROOT) {
            Files.createDirectories(Path.of("/run/sshd"));
        }
        Stream.of("host", "other", "user", "lowly").forEach(this::makeKey);
        int port = Ports.next();
        Io.write(
                folder.resolve("authorized"),
                publicKey("user")
                        + "command=\"cd / && exec setpriv --reuid=65534 --regid=65534 --clear-groups sh -c \\\"$SSH_ORIGINAL_COMMAND\\\"\" "
                        + publicKey("lowly"));
        Io.write(folder.resolve("known"), "trusted " + publicKey("host") + "replaced " + publicKey("other"));
        Io.write(folder.resolve("sshd.conf"), """
                ListenAddress 127.0.0.1:%2$d
                HostKey %1$s/host
                AuthorizedKeysFile %1$s/authorized
                PidFile none
                StrictModes no
                UsePAM no
                PasswordAuthentication no
                KbdInteractiveAuthentication no
                KexAlgorithms curve25519-sha256
                SetEnv HOME=%1$s
                """.formatted(folder, port));
        Io.write(folder.resolve("ssh.conf"), """
                Host stranger
                  HostKeyAlias unheard-of
                  StrictHostKeyChecking accept-new
                Host changed
                  HostKeyAlias replaced
                Host behind
                  ProxyJump lab
                Host keyless
                  IdentityFile %1$s/other
                Host lowly
                  IdentityFile %1$s/lowly
                Host * !keyless !lowly
                  IdentityFile %1$s/user
                Host *
                  HostName 127.0.0.1
                  Port %2$d
                  HostKeyAlias trusted
                  IdentitiesOnly yes
                  IdentityAgent none
                  UserKnownHostsFile %1$s/known
                  GlobalKnownHostsFile /dev/null
                """.formatted(folder, port));
        Path wrapper = Io.write(
                Files.createDirectory(folder.resolve("bin")).resolve("ssh"),
                "#!/bin/sh\nprintf '%s\\n' \"$*\" >>" + folder + "/calls\nexec " + ssh + " -F " + folder
                        + "/ssh.conf \"$@\"\n");
        Files.setPosixFilePermissions(wrapper, PosixFilePermissions.fromString("rwx------"));
        server = new ProcessBuilder(sshd.toString(), "-D", "-e", "-f", folder + "/sshd.conf")
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
        await().pollDelay(Duration.ZERO).untilAsserted(() -> assertThat(log()).contains("Server listening"));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (server != null) {
            server.descendants().forEach(ProcessHandle::destroy);
            server.destroyForcibly().onExit().join();
            Io.deleteTree(folder);
        }
    }

    public Map<String, String> environment() {
        return Map.of("PATH", folder.resolve("bin") + File.pathSeparator + System.getenv("PATH"));
    }

    /** The arguments of every ssh that was started. */
    public String commandLines() {
        return Files.exists(folder.resolve("calls")) ? Io.read(folder.resolve("calls")) : "";
    }

    public String knownHosts() {
        return Io.read(folder.resolve("known"));
    }

    public long logins() {
        return log().lines()
                .filter(line -> line.startsWith("Accepted publickey"))
                .count();
    }

    public long openConnections() {
        return server.children()
                .filter(child -> child.info().command().isPresent())
                .count();
    }

    private String log() {
        return Io.read(folder.resolve("log"));
    }

    private void makeKey(String name) {
        assertThat(Io.get(() -> new ProcessBuilder(
                                "ssh-keygen",
                                "-q",
                                "-t",
                                "ed25519",
                                "-N",
                                "",
                                "-f",
                                folder.resolve(name).toString())
                        .start()
                        .waitFor()))
                .isZero();
    }

    private String publicKey(String name) {
        return Io.read(folder.resolve(name + ".pub"));
    }
}
