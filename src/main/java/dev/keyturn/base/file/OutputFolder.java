package dev.keyturn.base.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A folder that a command fills for its user. All that is written there is for its owner alone. */
public record OutputFolder(Path path) {
    public static OutputFolder at(String typed) {
        if (typed.isBlank() || typed.chars().anyMatch(Character::isISOControl)) {
            throw new BadInputException(
                    "'" + typed + "' is not a folder's path", "name a folder, which need not exist");
        }
        Path path = InputFiles.path(typed).toAbsolutePath();
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw new BadInputException(path + " is not a folder", "name a folder, which need not exist");
        }
        // Folding ".." away would name another folder where the one before it is a symbolic link.
        return new OutputFolder(typed.contains("..") ? path : path.normalize());
    }

    public Path file(String name) {
        return path.resolve(name);
    }

    /** Returns whether the entry exists. A link that leads nowhere counts. */
    public boolean has(String name) {
        return Files.exists(file(name), LinkOption.NOFOLLOW_LINKS);
    }

    public Optional<byte[]> read(String name) {
        return has(name) ? Optional.of(InputFiles.readCredential(file(name))) : Optional.empty();
    }

    /** Returns the files directly in the subfolder of that name or, for the empty name, in this folder. */
    public List<String> names(String subfolder) {
        if (!Files.isDirectory(file(subfolder))) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(file(subfolder))) {
            return files.filter(each -> !Files.isDirectory(each))
                    .map(each -> path.relativize(each).toString().replace(File.separatorChar, '/'))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new BadInputException(
                    "cannot read " + path + ": " + InputFiles.reason(e), "check its permissions", e);
        }
    }

    /** Finds out, without writing, what would most likely make a write fail. */
    public void requireWritable() {
        Path existing = path;
        while (!Files.exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
            throw unwritable(path, new IOException(existing + " is not a writable folder"));
        }
    }

    public void write(String name, String text) {
        write(name, text.getBytes(UTF_8));
    }

    public void write(String name, byte[] content) {
        create(name.replaceFirst("[^/]*$", ""));
        writeFile(file(name), content);
    }

    /** Creates this folder, and in it the one of that name. */
    public void create(String subfolder) {
        try {
            AtomicFiles.createPrivateFolder(path);
            AtomicFiles.createPrivateFolder(file(subfolder));
        } catch (IOException e) {
            throw unwritable(file(subfolder), e);
        }
    }

    /** A subfolder goes only if it is empty. The empty name is this folder's own. */
    public void delete(String name) {
        try {
            Files.deleteIfExists(file(name));
        } catch (DirectoryNotEmptyException ignored) {
            // What is in it is somebody else's.
        } catch (IOException e) {
            throw unwritable(file(name), e);
        }
    }

    /** Writes one file that the user named, in a folder that exists. */
    public static void writeFile(Path file, byte[] content) {
        try {
            AtomicFiles.writePrivate(file, content);
        } catch (IOException e) {
            throw unwritable(file, e);
        }
    }

    private static KeyturnException unwritable(Path file, IOException cause) {
        return new KeyturnException(
                ErrorCode.FILE_UNWRITABLE,
                "cannot write " + file + ": " + InputFiles.reason(cause),
                "check the folder's permissions and free space, or choose another",
                cause);
    }

    @Override
    public String toString() {
        return path.toString();
    }

    /** Writes a whole file of text. One that exists keeps its mode, and a new one is for this user alone. */
    public static void save(Path file, Consumer<PrintWriter> content) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (PrintWriter out = new PrintWriter(bytes, false, UTF_8)) {
            content.accept(out);
        }
        try {
            AtomicFiles.write(file, bytes.toByteArray());
        } catch (IOException e) {
            throw new KeyturnException(
                    ErrorCode.FILE_UNWRITABLE,
                    "cannot write " + file + ": " + InputFiles.reason(e),
                    "choose another place",
                    e);
        }
    }
}
