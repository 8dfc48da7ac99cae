package dev.keyturn.base.file;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Writes files so that a reader, or a crash, finds the old content or the new and never a mixture. */
public final class AtomicFiles {
    private static final int MOST_LINKS = 40;
    private static final Set<PosixFilePermission> PRIVATE_FILE = PosixFilePermissions.fromString("rw-------");
    private static final Set<PosixFilePermission> PRIVATE_FOLDER = PosixFilePermissions.fromString("rwx------");

    private AtomicFiles() {}

    /**
     * A new file is for its owner alone; a replaced one keeps its owner, mode and access list. Callers keep two writers of one
     * file apart: the draft has a fixed name, so that the next write clears one that a crash left behind.
     */
    public static void write(Path file, byte[] content) throws IOException {
        write(file, content, true);
    }

    /** Writes as {@link #write} does, but leaves the file for this user alone even if it replaces one that was not. */
    public static void writePrivate(Path file, byte[] content) throws IOException {
        write(file, content, false);
    }

    private static void write(Path file, byte[] content, boolean keepAccess) throws IOException {
        Path target = followLinks(file);
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            throw new FileSystemException(target.toString(), null, "not a regular file");
        }
        Path draft = freeDraftOf(target);
        try {
            // Java can carry a POSIX access list over only with a copy.
            // Without one, its mask would become the group's rights.
            boolean copied = keepAccess && Files.exists(target) && isShared(target);
            if (copied) {
                Files.copy(target, draft, StandardCopyOption.COPY_ATTRIBUTES);
                Files.setPosixFilePermissions(draft, PRIVATE_FILE);
            }
            try (FileChannel channel = copied
                    ? openPrivate(draft, StandardOpenOption.TRUNCATE_EXISTING, LinkOption.NOFOLLOW_LINKS)
                    : openPrivate(draft, StandardOpenOption.CREATE_NEW)) {
                Channels.newOutputStream(channel).write(content);
                if (keepAccess && Files.exists(target)) {
                    copyAccess(target, draft);
                } else if (isPosix(draft)) {
                    // A umask may take away the owner's own rights too.
                    Files.setPosixFilePermissions(draft, PRIVATE_FILE);
                }
                channel.force(true);
            }
            putInPlace(draft, target);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Makes or switches a symbolic link in one step. */
    public static void link(Path link, Path target) throws IOException {
        putInPlace(Files.createSymbolicLink(freeDraftOf(link), target), link);
    }

    private static void putInPlace(Path draft, Path file) throws IOException {
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
        if (isPosix(file)) {
            try (FileChannel folder = FileChannel.open(folderOf(file), StandardOpenOption.READ)) {
                folder.force(true);
            }
        }
    }

    /** Opens a file for writing. If this creates it, only its owner can read it. */
    public static FileChannel openPrivate(Path file, OpenOption... options) throws IOException {
        Set<OpenOption> all = new HashSet<>(List.of(options));
        all.add(StandardOpenOption.WRITE);
        if (isPosix(file)) {
            return FileChannel.open(file, all, PosixFilePermissions.asFileAttribute(PRIVATE_FILE));
        }
        boolean created = Files.notExists(file);
        FileChannel channel = FileChannel.open(file, all);
        AclFileAttributeView acl = Files.getFileAttributeView(file, AclFileAttributeView.class);
        if (created && acl != null) {
            acl.setAcl(List.of(AclEntry.newBuilder()
                    .setType(AclEntryType.ALLOW)
                    .setPrincipal(acl.getOwner())
                    .setPermissions(EnumSet.allOf(AclEntryPermission.class))
                    .build()));
        }
        return channel;
    }

    public static void createPrivateFolder(Path folder) throws IOException {
        if (Files.isDirectory(folder)) {
            return;
        }
        if (isPosix(folder)) {
            Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(PRIVATE_FOLDER));
            Files.setPosixFilePermissions(folder, PRIVATE_FOLDER);
        } else {
            Files.createDirectories(folder);
        }
    }

    /** Returns whether anybody but its owner has a right to the file. Returns false where there are no POSIX modes. */
    public static boolean isShared(Path file) throws IOException {
        return isPosix(file) && !PRIVATE_FOLDER.containsAll(Files.getPosixFilePermissions(file));
    }

    /** Returns where a path's symbolic links lead, even if nothing is there yet. */
    public static Path followLinks(Path file) throws IOException {
        Path path = file.toAbsolutePath();
        for (int links = 0; Files.isSymbolicLink(path); links++) {
            if (links == MOST_LINKS) {
                throw new FileSystemException(file.toString(), null, "too many levels of symbolic links");
            }
            path = path.resolveSibling(Files.readSymbolicLink(path));
        }
        return path;
    }

    public static Path folderOf(Path absolute) {
        return requireNonNullElse(absolute.getParent(), absolute);
    }

    private static Path freeDraftOf(Path target) throws IOException {
        Path draft = target.resolveSibling("." + target.getFileName() + ".keyturn-draft");
        Files.deleteIfExists(draft);
        return draft;
    }

    private static void copyAccess(Path from, Path to) throws IOException {
        PosixFileAttributeView posix =
                Files.getFileAttributeView(to, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
        if (posix != null) {
            PosixFileAttributes wanted = Files.readAttributes(from, PosixFileAttributes.class);
            PosixFileAttributes present = posix.readAttributes();
            if (!present.owner().equals(wanted.owner())) {
                posix.setOwner(wanted.owner());
            }
            if (!present.group().equals(wanted.group())) {
                posix.setGroup(wanted.group());
            }
            posix.setPermissions(wanted.permissions());
            return;
        }
        AclFileAttributeView wanted = Files.getFileAttributeView(from, AclFileAttributeView.class);
        AclFileAttributeView present = Files.getFileAttributeView(to, AclFileAttributeView.class);
        if (wanted != null && present != null) {
            present.setAcl(wanted.getAcl());
        }
    }

    private static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }
}
