package dev.keyturn.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;

/** OpenSSL in a folder: it makes the tests' files as people make theirs, and is the judge of what Keyturn reads. */
public record Openssl(Path folder) {
    public static final String CA = "basicConstraints=critical,CA:true\nkeyUsage=keyCertSign";

    /** Runs a shell command there, which must succeed, and returns what it printed. */
    public String sh(String command) {
        if (Programs.onPath("openssl").isEmpty()) {
            throw Programs.unavailable("OpenSSL is not installed");
        }
        return Io.get(() -> {
            Process process = new ProcessBuilder("sh", "-ec", command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as(command + "\n" + output).isZero();
            return output;
        });
    }

    public String path(String name) {
        return folder.resolve(name).toString();
    }

    /** Writes NAME.pem and a P-256 NAME-key.pem. With no issuer it is self-signed. */
    public String make(String name, String subject, String issuer, int days, String extensions) {
        Io.write(folder.resolve("extensions"), extensions + "\n");
        sh(
                "openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout %1$s-key.pem -subj '%2$s' -out request; openssl x509 -req -in request -days %3$d -extfile extensions -out %1$s.pem "
                                .formatted(name, subject, days)
                        + (issuer == null
                                ? "-signkey " + name + "-key.pem"
                                : "-CA " + issuer + ".pem -CAkey " + issuer + "-key.pem -set_serial "
                                        + ThreadLocalRandom.current().nextLong(Long.MAX_VALUE)));
        return path(name + ".pem");
    }

    /** Signs the certificate again with the same key and names, so that it ends in so many days, or has ended. */
    public void redate(String certificate, String key, String ca, String caKey, int days) {
        sh(
                "openssl x509 -x509toreq -copy_extensions copy -in %1$s -signkey %2$s -out request; openssl x509 -req -in request -copy_extensions copy -days %5$d -CA %3$s -CAkey %4$s -set_serial %6$d -out %1$s"
                        .formatted(certificate, key, ca, caKey, days, System.nanoTime()));
    }

    /** Does the same for a root. */
    public void redateRoot(String ca, String key, int days) {
        sh("openssl x509 -in %1$s -signkey %2$s -days %3$d -out redated; cat redated > %1$s".formatted(ca, key, days));
    }
    /** The fingerprint and both dates of the first certificate in a file, as {@link Certs#facts} has them. */
    public String facts(String file) {
        List<String> values = sh("openssl x509 -noout -fingerprint -sha256 -dates -in " + file)
                .lines()
                .map(line -> line.replaceFirst(".*=", ""))
                .toList();
        DateTimeFormatter dates = DateTimeFormatter.ofPattern("MMM ppd HH:mm:ss yyyy 'GMT'", Locale.ENGLISH)
                .withZone(ZoneOffset.UTC);
        return values.get(0).replace(":", "").toLowerCase(Locale.ROOT) + " " + dates.parse(values.get(1), Instant::from)
                + " " + dates.parse(values.get(2), Instant::from);
    }

    /** The same for what a port serves. */
    public String served(String address, String options) {
        sh("openssl s_client -connect " + address + " " + options + " >served.pem 2>&1 || true");
        return facts("served.pem");
    }
}
