package dev.keyturn.pki.x509;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.Main;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.pki.file.Keys;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.Signature;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.sqlite.util.OSInfo;

class NativeEcTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @Test
    @EnabledOnOs(
            value = OS.LINUX,
            architectures = {"amd64", "aarch64"})
    void itVerifiesWhatTheJdkSignedAndNothingElse() throws GeneralSecurityException {
        NativeEc.install();
        KeyPair keys = Keys.generate();
        Signature signing = Signature.getInstance("SHA256withECDSA", "SunEC");
        signing.initSign(keys.getPrivate());
        signing.update((byte) 1);
        byte[] signature = signing.sign();

        Signature checking = Signature.getInstance("SHA256withECDSA");
        checking.initVerify(keys.getPublic());

        assertThat(checking.getProvider().getName()).isEqualTo("Conscrypt");
        checking.update((byte) 1);
        assertThat(checking.verify(signature)).isTrue();
        checking.update((byte) 2);
        assertThat(checking.verify(signature)).isFalse();
    }

    /** The demo signs certificates, verifies them and speaks TLS, on both sides. */
    @Test
    @Exhaustive
    void theProgramWorksOnAPlatformWithoutTheLibrary() {
        ProcessBuilder builder = Io.java(Main.class, "demo", "--no-window", "--json")
                .redirectOutput(admin.path("out").toFile())
                .redirectError(admin.path("err").toFile());
        builder.command()
                .addAll(
                        1,
                        List.of(
                                "-Dos.arch=unheard-of",
                                "-Dorg.sqlite.osinfo.architecture=" + OSInfo.getArchName(),
                                "-Xlog:library:file=" + admin.path("libraries")));
        builder.environment().putAll(admin.environment);

        assertThat(Io.get(() -> builder.start().waitFor()))
                .as(Io.read(admin.path("err")))
                .isZero();

        assertThat(Io.read(admin.path("out"))).contains("\"state\" : \"done\"");
        assertThat(Io.read(admin.path("libraries")).lines().filter(line -> line.contains("Loaded library")))
                .anyMatch(line -> line.contains("sqlite"))
                .noneMatch(line -> line.contains("conscrypt"));
    }
}
