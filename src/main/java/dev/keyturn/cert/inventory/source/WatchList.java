package dev.keyturn.cert.inventory.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Section;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The preferences' section of files and addresses that every scan covers besides the clusters. */
public record WatchList(List<Watched> all) {
    public static final Section<WatchList> SECTION =
            new Section<>("watched-certificates", WatchList.class, new WatchList(List.of()));

    /**
     * A target that is read anew each time.
     *
     * @param pem a copy of its certificates instead, for what was pasted or needs a password; otherwise null
     * @param trusted whether the copy is a root that the other targets are judged against
     * @param original the file that the copy was taken from, if there is one
     */
    public record Watched(
            String target,
            @Nullable String pem,
            boolean trusted,
            @Nullable Original original) {
        public ScanTarget toTarget() {
            return pem == null ? ScanTarget.parse(target) : new ScanTarget.Given(target, pem.getBytes(UTF_8));
        }
    }

    /** A file that needs a password, as it was when its certificates were copied. */
    public record Original(String path, String sha256) {
        public static Original of(Path file) {
            return new Original(
                    file.toAbsolutePath().normalize().toString(), Certificates.sha256(InputFiles.read(file)));
        }

        Optional<NotChecked> change() {
            try {
                String changed = "it has changed since its certificates were copied; watch it again, with its password";
                return equals(of(Path.of(path))) ? Optional.empty() : Optional.of(new NotChecked(path, changed));
            } catch (BadInputException e) {
                return Optional.of(new NotChecked(path, e.messageAndHint()));
            }
        }
    }

    public List<String> targets() {
        return all.stream().map(Watched::target).toList();
    }

    /** Returns the copies that no longer stand for their files. */
    public List<NotChecked> outdated() {
        return all.stream()
                .flatMap(each -> Stream.ofNullable(each.original))
                .flatMap(original -> original.change().stream())
                .toList();
    }

    public List<Cert> roots() {
        return all.stream()
                .filter(each -> each.trusted && each.pem != null)
                .flatMap(each -> CertificateFile.read(requireNonNull(each.pem), each.target).certificates().stream())
                .toList();
    }

    public WatchList with(List<Watched> added) {
        List<Watched> kept = without(new WatchList(added).targets()).all;
        return new WatchList(
                Stream.concat(kept.stream(), added.stream()).distinct().toList());
    }

    public WatchList without(Collection<String> targets) {
        Set<String> unwanted = Set.copyOf(targets);
        return new WatchList(
                all.stream().filter(each -> !unwanted.contains(each.target)).toList());
    }
}
