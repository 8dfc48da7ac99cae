package dev.keyturn.store;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.store.file.Envelope;
import dev.keyturn.store.file.PassphraseKey;
import dev.keyturn.store.file.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** A disposable file beside the preferences, under the same key. One that does not open counts as absent. */
public record CacheFile<T>(String name, Section<T> content) {
    static final String ENDING = ".cache.keyturn";

    Path in(StateFolder folder) {
        return folder.path().resolve(name + ENDING);
    }

    T read(StateFolder folder, PassphraseKey key) {
        Path file = in(folder);
        try {
            Envelope envelope = new Envelope(file, Files.readAllBytes(file));
            return envelope.fits(key) ? StoredJson.section(file, envelope.open(key), content) : content.empty();
        } catch (IOException | KeyturnException e) {
            return content.empty();
        }
    }

    void write(StateFolder folder, PassphraseKey key, T value) {
        try {
            AtomicFiles.writePrivate(in(folder), Envelope.seal(key, StoredJson.write(Map.of(content.name(), value))));
        } catch (IOException e) {
            Logger.getLogger(CacheFile.class.getName()).log(Level.WARNING, "cannot keep " + name, e);
        }
    }

    /** Removes every such file, since it would go on opening with an old passphrase. */
    static void removeAll(StateFolder folder) {
        Stream.ofNullable(folder.path().toFile().listFiles((parent, name) -> name.endsWith(ENDING)))
                .flatMap(Stream::of)
                .filter(file -> !file.delete())
                .forEach(file -> Logger.getLogger(CacheFile.class.getName()).warning("cannot remove " + file));
    }
}
