package dev.keyturn.base.file;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Reads what users hand over: bounded in size, and in whatever encoding their editor chose. */
public final class InputFiles {
    private static final Pattern COMMENT = Pattern.compile("(?m)(?:^|[ \\t])(?:#|//).*");

    private InputFiles() {}

    /** Parses a typed path, with a leading {@code ~} expanded, since no shell has seen what the window is given. */
    public static Path path(String typed) {
        boolean fromHome = typed.equals("~") || typed.startsWith("~/");
        try {
            return Path.of(fromHome ? System.getProperty("user.home") + typed.substring(1) : typed);
        } catch (InvalidPathException e) {
            LocaleEncoding.requireEncodable(typed);
            throw new BadInputException("'" + typed + "' is not a path", e.getReason(), e);
        }
    }

    /** Reads a file of certificates, or one that Keyturn wrote. */
    public static byte[] read(Path file) {
        return read(file, InputLimit.CERTIFICATES);
    }

    /** Reads a token, a password, a key with its certificate, or a request. */
    public static byte[] readCredential(Path file) {
        return read(file, InputLimit.CREDENTIAL);
    }

    public static byte[] read(Path file, InputLimit limit) {
        if (Files.isDirectory(file)) {
            throw new BadInputException(file + " is a folder", "name a file");
        }
        try (InputStream in = Files.newInputStream(file)) {
            if (Files.size(file) > limit.bytes()) {
                throw limit.exceededBy(file.toString());
            }
            return read(in, file.toString(), limit);
        } catch (IOException e) {
            throw new BadInputException(
                    "cannot read " + file + ": " + reason(e), "check the path and its permissions", e);
        }
    }

    public static byte[] read(InputStream in, String name, InputLimit limit) throws IOException {
        byte[] bytes = in.readNBytes(limit.bytes());
        if (bytes.length == limit.bytes() && in.read() >= 0) {
            throw limit.exceededBy(name);
        }
        return bytes;
    }

    /** Decodes UTF-8 or UTF-16, and drops a byte order mark. */
    public static String text(byte[] bytes) {
        Charset charset = UTF_8;
        if (bytes.length >= 2) {
            if ((bytes[0] == (byte) 0xff && bytes[1] == (byte) 0xfe) || (bytes[0] != 0 && bytes[1] == 0)) {
                charset = UTF_16LE;
            } else if ((bytes[0] == (byte) 0xfe && bytes[1] == (byte) 0xff) || (bytes[0] == 0 && bytes[1] != 0)) {
                charset = UTF_16BE;
            }
        }
        String text = new String(bytes, charset);
        return text.startsWith("\ufeff") ? text.substring(1) : text;
    }

    /** Drops the comments of a file that holds a token. One starts with # or //, at a line's start or after a space. */
    public static String withoutComments(String text) {
        return COMMENT.matcher(text).replaceAll("");
    }

    /** Returns why a file operation failed, without the path that the JDK gives in place of a reason. */
    public static String reason(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (failure instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (failure instanceof FileAlreadyExistsException exists) {
            return exists.getFile() + " is in the way";
        }
        if (failure instanceof FileSystemException system && system.getReason() != null) {
            return system.getReason();
        }
        return requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
    }

    /** Returns the text of a file that is packaged beside a class. */
    public static String resource(Class<?> owner, String name) {
        try (InputStream in = requireNonNull(owner.getResourceAsStream(name))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
