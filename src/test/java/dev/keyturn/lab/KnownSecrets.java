package dev.keyturn.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.Secret;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.inventory.source.WatchList;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cluster.saved.CockroachSection;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.join.token.JoinRecords;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Section;
import dev.keyturn.token.inventory.OwnTokenRecords;
import dev.keyturn.token.journal.RotationRecords;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * The secrets that one test has met, to be searched for in what Keyturn printed and stored: tokens, passwords, cookies,
 * gossip keys, join tokens, and the private keys of CAs and nodes.
 */
final class KnownSecrets {
    /** The folders of the real servers that are running. */
    static final Set<Path> SERVER_FOLDERS = ConcurrentHashMap.newKeySet();

    /** Anything shorter may be an ordinary word. */
    private static final int SHORTEST = 8;

    private static final int LARGEST_FILE = 64 * 1024;
    private static final Pattern PRIVATE_KEY = Pattern.compile("(?s)PRIVATE KEY-----(.*?)-----END");
    private static final Pattern GOSSIP_KEY = Pattern.compile("\\bencrypt\"?\\s*[=:]\\s*\"([^\"]+)\"");
    private static final Pattern JOIN_TOKEN = Pattern.compile("\\bkt[a-z]*1_[\\w-]{40,}");
    private static final Pattern SECRET_FLAG = Pattern.compile("--.*(password|passphrase|token|secret|cookie).*-file");
    /** Reading a database from Java would drop the locks that SQLite holds on it in this process. */
    private static final Pattern UNREAD = Pattern.compile(".*\\.log|preferences\\.(db|keyturn\\.spare)");

    private static final List<Section<?>> SECTIONS = List.of(
            ConsulSection.SECTION,
            CockroachSection.SECTION,
            Authorities.SECTION,
            WatchList.SECTION,
            OwnTokenRecords.SECTION);

    private final Set<String> secrets = ConcurrentHashMap.newKeySet();
    private final Set<String> filesRead = new HashSet<>();

    void add(String secret) {
        if (secret.contains("PRIVATE KEY-----")) {
            learnFrom(secret);
        } else if (secret.strip().length() >= SHORTEST && !secret.equals("anonymous")) {
            secrets.add(secret.strip());
        }
    }

    /** Notes every secret that the preferences hold. */
    void learnFrom(Preferences preferences) {
        SECTIONS.forEach(section -> collect(preferences.get(section)));
        collect(JoinRecords.read(preferences));
        collect(new RotationRecords(preferences).all());
        collect(new CertRotations(preferences).all());
    }

    /** Notes what the files hold that a command line names as secrets. */
    void learnFrom(String[] arguments) {
        for (int i = 1; i < arguments.length; i++) {
            if (SECRET_FLAG.matcher(arguments[i - 1]).matches()) {
                read(new File(arguments[i]))
                        .filter(text -> text.strip().matches("[ -~]+"))
                        .ifPresent(this::add);
            }
        }
    }

    /** Notes the keys and join tokens in the test's own files and in those of the servers. */
    synchronized void learnFromFiles(Path ownFolder) {
        learnFromFiles(ownFolder.toFile(), 4);
        SERVER_FOLDERS.forEach(folder -> learnFromFiles(folder.toFile(), 2));
    }

    /** A private key is refused even if it is not known. */
    void assertNotIn(String text, String place) {
        assertThat(secrets.stream().filter(text::contains).map(secret -> secret.substring(0, SHORTEST) + "..."))
                .as("secrets in %s", place)
                .isEmpty();
        assertThat(PRIVATE_KEY.matcher(text).find())
                .as("a private key in %s", place)
                .isFalse();
    }

    private void learnFromFiles(File folder, int depth) {
        for (File file : requireNonNullElse(folder.listFiles(), new File[0])) {
            if (file.isDirectory()) {
                if (depth > 1) {
                    learnFromFiles(file, depth - 1);
                }
            } else if (!UNREAD.matcher(file.getName()).matches() && filesRead.add(file + " " + file.lastModified())) {
                read(file).ifPresent(this::learnFrom);
            }
        }
    }

    private void learnFrom(String text) {
        GOSSIP_KEY.matcher(text).results().forEach(found -> add(found.group(1)));
        JOIN_TOKEN.matcher(text).results().forEach(found -> add(found.group()));
        PRIVATE_KEY.matcher(text).results().forEach(found -> {
            List<String> lines = found.group(1)
                    .lines()
                    .filter(line -> line.matches("[A-Za-z0-9+/]{64}"))
                    .toList();
            // Other lines may hold just the public key. An elliptic key's private part comes first, and that of RSA
            // last.
            if (!lines.isEmpty()) {
                add(lines.get(lines.size() < 8 ? 0 : lines.size() * 3 / 4));
            }
        });
    }

    private void collect(Object value) {
        if (value instanceof Secret secret) {
            add(secret.reveal());
        } else if (value instanceof Collection<?> all) {
            all.forEach(this::collect);
        } else if (value instanceof Map<?, ?> map) {
            collect(map.values());
        } else if (value instanceof Record) {
            for (RecordComponent component : value.getClass().getRecordComponents()) {
                component.getAccessor().setAccessible(true);
                collect(Io.get(() -> component.getAccessor().invoke(value)));
            }
        }
    }

    private static Optional<String> read(File file) {
        try {
            return file.isFile() && file.length() <= LARGEST_FILE
                    ? Optional.of(Files.readString(file.toPath(), ISO_8859_1))
                    : Optional.empty();
        } catch (IOException e) {
            // A server has just removed it.
            return Optional.empty();
        }
    }
}
