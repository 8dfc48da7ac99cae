package dev.keyturn.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Shell;
import dev.keyturn.lab.Sshd;
import dev.keyturn.net.FanOut;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files and commands, on this machine and through a real sshd. */
@RealServers
class HostTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @RegisterExtension
    final Sshd sshd = new Sshd();

    @TempDir
    Path folder;

    private Hosts hosts;

    @BeforeEach
    void open() {
        hosts = new Hosts(sshd.environment(), Duration.ofSeconds(10), null, WriteObserver.logging());
    }

    @AfterEach
    void close() {
        if (hosts != null) {
            hosts.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "lab"})
    void aReplacedFileKeepsItsOwnerModeAndLinkWhateverItsNameAndBytes(String way) throws IOException {
        Path target = Io.write(folder.resolve("-a b'$(touch hit)\\n`x`;\"%s\n*"), "before");
        Path link = Files.createSymbolicLink(folder.resolve("link"), target.getFileName());
        Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("r--r-----"));
        if (Sshd.ROOT) {
            Files.setAttribute(target, "unix:uid", 4321);
            Files.setAttribute(target, "unix:gid", 8765);
        }
        Map<String, Object> access = Files.readAttributes(target, "unix:uid,gid,mode");
        byte[] content = new byte[70_000];
        new Random(3).nextBytes(content);
        Host host = host(way);

        assertThat(host.replace(host.read(link.toString()), content)).isTrue();

        assertThat(target).hasBinaryContent(content);
        assertThat(host.read(target.toString()).content()).contains(content);
        assertThat(Files.readAttributes(target, "unix:uid,gid,mode")).isEqualTo(access);
        assertThat(link).isSymbolicLink();
        assertThat(folder.toFile().list()).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "lab"})
    void aNewFileIsPrivateAndOneThatChangedSinceItWasReadIsLeftAlone(String way) throws IOException {
        Path file = folder.resolve("token");
        Host host = host(way);
        Host.Seen absent = host.read(file.toString());
        assertThat(absent.content()).isEmpty();
        assertThat(host.replace(absent, "one".getBytes(UTF_8))).isTrue();
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));

        Host.Seen seen = host.read(file.toString());
        Io.write(file, "theirs");

        assertThat(host.replace(seen, "ours".getBytes(UTF_8))).isFalse();
        assertThat(host.replace(absent, "ours".getBytes(UTF_8))).isFalse();
        assertThat(file).hasContent("theirs");
        assertThat(folder.toFile().list()).containsExactly("token");
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "lab", "without cp", "without mv"})
    void accessListsAttributesAndHardLinksAreKept(String way) {
        Shell.requireAccessListTools();
        Shell shell = new Shell(folder);
        shell.run("""
                mkdir files && cd files
                for name in listed linked plain setgid; do echo before >$name; done
                chmod 600 listed && chmod 440 linked && chmod 640 plain && chmod 2750 setgid
                setfacl -m u:1234:r listed linked
                setfattr -n user.owner -v ansible listed
                ln linked twin
                setfacl -d -m u:4321:rwx .
                """);
        Host host = way.startsWith("without ") ? hostWhereThisFails(way.replace("without ", "")) : host(way);

        for (String name : List.of("listed", "linked", "plain", "setgid")) {
            String attributes = shell.attributesOf("files/" + name);
            for (String content : List.of("much longer than before", "less")) {
                assertThat(host.replace(host.read(folder + "/files/" + name), content.getBytes(UTF_8)))
                        .isTrue();
                assertThat(Io.read(folder.resolve("files/" + name))).isEqualTo(content);
                assertThat(shell.attributesOf("files/" + name)).isEqualTo(attributes);
            }
        }
        host("local").replace(host.read(folder + "/files/new"), new byte[1]);

        assertThat(folder.resolve("files/twin")).hasContent("less");
        assertThat(Io.mode(folder.resolve("files/new"))).isEqualTo("rw-------");
        assertThat(folder.resolve("files").toFile().list()).hasSize(6);
    }

    @Test
    void aFileThatCanBeClonedIsReplacedInOneStep() throws IOException {
        Path file = Io.write(folder.resolve("token"), "before");
        Host host = host("local");
        try (InputStream opened = Files.newInputStream(file)) {
            host.replace(host.read(file.toString()), "after".getBytes(UTF_8));
            assertThat(opened).hasContent("before");
        }
        assertThat(file).hasContent("after");
    }

    @Test
    void aLowlyOwnerKeepsAGroupThatItIsNotInAndAReadOnlyMode() {
        Assumptions.assumeTrue(Sshd.ROOT, "only root can log in as another user");
        Shell.requireAccessListTools();
        Shell shell = new Shell(folder);
        shell.run("chown 65534 . && echo before >token && chown 65534:8765 token && chmod 440 token");
        String attributes = shell.attributesOf("token");
        Host host = host("lowly");
        Host.Seen seen = host.read(folder + "/token");

        assertThat(seen.obstacle()).isEmpty();
        assertThat(host.replace(seen, "after".getBytes(UTF_8))).isTrue();

        assertThat(folder.resolve("token")).hasContent("after");
        assertThat(shell.attributesOf("token")).isEqualTo(attributes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "lab"})
    @Timeout(20)
    void aHugeFileOrADeviceIsRefusedUnread(String way) {
        new Shell(folder).run("truncate -s 200G huge");

        assertThatThrownBy(() -> host(way).read(folder + "/huge")).hasMessageContaining("larger than 4 MiB");
        assertThatThrownBy(() -> host(way).read("/dev/zero")).hasMessageContaining("not a regular file");
        assertThat(host(way).readPublic(List.of(folder.toString())).listing().unreadable())
                .extracting(NotChecked::message)
                .containsExactly("larger than 4 MiB");
    }

    @Test
    void anImmutableFileIsAnObstacle() {
        Shell shell = new Shell(folder);
        Assumptions.assumeTrue(
                shell.run("echo a >token; chattr +i token || echo refused").isEmpty(), "chattr needs root");
        try {
            assertThat(host("lab").read(folder + "/token").obstacle())
                    .contains("it is immutable, or mounted read-only");
        } finally {
            shell.run("chattr -i token");
        }
    }

    @Test
    void whatStandsInTheWayOfWritingIsToldBeforehand() throws IOException {
        Host host = host("local");
        Path file = Io.write(folder.resolve("one"), "");
        Files.createLink(folder.resolve("two"), file);
        Files.createSymbolicLink(folder.resolve("loop"), Path.of("loop"));

        assertThat(host.read(file.toString()).obstacle()).isEmpty();
        assertThat(host.read(folder + "/no/such").obstacle()).contains("the folder " + folder + "/no does not exist");
        assertThatThrownBy(() -> host.read(folder.toString())).hasMessageContaining("not a regular file");
        assertThatThrownBy(() -> host.read(folder + "/loop")).hasMessageContaining("too many levels");
        assertThatThrownBy(() -> host.replace(host.read(folder + "/no/such"), new byte[1]))
                .hasMessageContaining("cannot write");
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "lab"})
    void aCommandGetsTheSecretOnItsInputAndNoCommandLineHasIt(String way) {
        Secret secret = Secret.randomUuid();

        CommandResult result = host(way)
                .run(
                        "cat >" + folder + "/got; cat /proc/[0-9]*/cmdline /proc/$$/environ >" + folder
                                + "/seen 2>/dev/null; echo \"$NAME\"; echo failed >&2; exit 7",
                        Map.of("NAME", "a b;$(x)'"),
                        secret,
                        MINUTE,
                        Cancellation.never());

        assertThat(result).isEqualTo(new CommandResult(7, "a b;$(x)'\nfailed\n"));
        assertThat(Io.read(folder.resolve("got"))).isEqualTo(secret.reveal());
        assertThat(new String(InputFiles.read(folder.resolve("seen")), UTF_8) + sshd.commandLines())
                .contains("sshd.conf")
                .doesNotContain(secret.reveal());
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "lab"})
    void anOverdueCommandIsEndedWithItsChildrenButADaemonOutlivesOneThatReturns(String way) {
        Host host = host(way);
        assertThat(host.run(
                                "sleep 60 & echo $! >" + folder + "/daemon",
                                Map.of(),
                                Secret.of(""),
                                MINUTE,
                                Cancellation.never())
                        .status())
                .isZero();

        assertThatThrownBy(() -> host.run(
                        "sleep 60 & echo $! >" + folder + "/child; wait",
                        Map.of(),
                        Secret.of(""),
                        Duration.ofSeconds(1),
                        Cancellation.never()))
                .hasMessage("the command was ended after 1s");

        await().until(() -> process("child").isEmpty());
        assertThat(process("daemon").orElseThrow().destroy()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "stranger,host-key-unknown",
        "changed,host-key-changed",
        "keyless,host-login-refused",
        "ssh://lab:1,host-unreachable"
    })
    void eachWayOfBeingTurnedAwayIsNamedAndNoKeyIsLearnt(String destination, String code) {
        String known = sshd.knownHosts();

        KeyturnException failure = catchThrowableOfType(
                KeyturnException.class, () -> host(destination).user());

        assertThat(failure.code().word()).isEqualTo(code);
        assertThat(failure.hint()).isNotEmpty();
        assertThat(sshd.knownHosts()).isEqualTo(known);
        assertThat(sshd.logins()).isZero();
    }

    @Test
    void theAdministratorsJumpHostApplies() {
        assertThat(host("behind").user()).isEqualTo(System.getProperty("user.name"));
        assertThat(sshd.logins()).isEqualTo(2);
    }

    @Test
    void oneConnectionServesAHostAndOnlySoManyAreOpen() {
        FanOut.forEach(List.of(1, 2, 3, 4), each -> host("lab").user());
        assertThat(sshd.logins()).isEqualTo(1);

        FanOut.forEach(
                IntStream.range(0, 2 * SshProgram.MOST_AT_ONCE).boxed().toList(),
                each -> host("lab-" + each).user());
        assertThat(sshd.logins()).isEqualTo(1 + 2 * SshProgram.MOST_AT_ONCE);
        await().until(() -> sshd.openConnections() == SshProgram.MOST_AT_ONCE);

        hosts.close();
        await().until(() -> sshd.openConnections() == 0);
    }

    @Test
    void sudoIsUsedWithoutAPromptAndALowlyUserSeesWhatItMayNotRead() throws IOException {
        Assumptions.assumeTrue(Sshd.ROOT, "only root can log in as another user");
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));

        assertThat(hosts.open(new HostLogin("lab", true))
                        .run("echo $SUDO_USER", Map.of(), Secret.of(""), MINUTE, Cancellation.never())
                        .output())
                .isEqualTo("root\n");
        assertThat(catchThrowableOfType(
                                KeyturnException.class,
                                () -> hosts.open(new HostLogin("lowly", true)).user())
                        .code()
                        .word())
                .isEqualTo("sudo-refused");

        Host.Listing listing = host("lowly").readAll(List.of(folder + "/services", folder.toString()));
        assertThat(listing.missing()).isEmpty();
        assertThat(listing.unreadable())
                .extracting(NotChecked::message)
                .containsExactly("permission denied", "permission denied");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-oProxyCommand=x", "a b", "a;b", "$(x)", "host:22", "a\nb"})
    void aDestinationThatSshCouldMisreadIsRefused(String destination) {
        assertThatThrownBy(() -> new HostLogin(destination, false)).isInstanceOf(BadInputException.class);
    }

    /** BusyBox's cp fails to clone a file, and mv fails to replace one that is mounted into a container. */
    private Host hostWhereThisFails(String program) {
        new Shell(folder).run("mkdir bin && cd bin && echo 'exit 1' >" + program + " && chmod +x " + program);
        return new Hosts(
                        Map.of("PATH", folder + "/bin:" + System.getenv("PATH")), MINUTE, null, WriteObserver.logging())
                .open(new HostLogin(null, false));
    }

    private Host host(String way) {
        return hosts.open(new HostLogin(way.equals("local") ? null : way, false));
    }

    /** One that has ended and not been collected has no command. */
    private Optional<ProcessHandle> process(String file) {
        return ProcessHandle.of(Long.parseLong(Io.read(folder.resolve(file)).strip()))
                .filter(each -> each.info().command().isPresent());
    }
}
