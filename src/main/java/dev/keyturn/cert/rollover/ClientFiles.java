package dev.keyturn.cert.rollover;

import static java.util.Objects.requireNonNull;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.authority.SignedCertificates;
import dev.keyturn.cert.journal.CaTransition;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cert.renewal.RenewedCertificate;
import dev.keyturn.cluster.saved.ClusterDirectory;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.file.KeyNames;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Preferences;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What an outside client needs in a rollover: the bundle, and a successor for each certificate that it signs in with. */
public record ClientFiles(CertRotation rotation, Preferences preferences, Clock clock) {
    /** Writes the files once that has been journalled. It replaces no other file than a bundle that it wrote. */
    public List<Path> write(List<CertificateFile> certificates, OutputFolder folder) {
        String bundle =
                ClusterDirectory.of(preferences).choose(rotation.cluster()).caFileName();
        Map<String, Secret> files = make(bundle, certificates);
        String earlierBundle = rotation.cas().nextPem() + rotation.cas().oldPem();
        files.forEach((name, content) -> {
            byte[] present = folder.read(name).orElse(content.utf8());
            boolean replaceable =
                    name.equals(bundle) && InputFiles.text(present).equals(earlierBundle);
            if (!replaceable && !Arrays.equals(present, content.utf8())) {
                throw new KeyturnException(
                        ErrorCode.FOLDER_OCCUPIED,
                        folder.file(name) + " exists, and was left alone",
                        "choose another folder");
            }
        });
        folder.requireWritable();
        String message = "Wrote " + String.join(", ", files.keySet()) + " for outside clients to " + folder;
        Activity.Entry entry = new Activity.Entry(
                clock.instant(), rotation.cluster(), "certificates-exported", message, rotation.id());
        preferences.update(draft -> {
            if (!certificates.isEmpty()) {
                CertRotations.noteHandedOut(draft, rotation.cas().next());
            }
            for (CertificateFile old : certificates) {
                String name = nameOf(old);
                SignedCertificates.remove(draft, old.certificates()::contains);
                SignedCertificates.add(
                        draft,
                        Certificates.split(requireNonNull(files.get(name)).reveal()),
                        folder.file(name).toString());
            }
            Activity.add(draft, entry);
        });
        files.forEach((name, content) -> folder.write(name, content.utf8()));
        return files.keySet().stream().map(folder::file).toList();
    }

    /** Returns the files by name. The bundle has both CAs until the rollover has ended. */
    private Map<String, Secret> make(String bundleName, List<CertificateFile> certificates) {
        if (!rotation.kind().changesCaFiles()) {
            throw new BadInputException(
                    "rotation " + rotation.id() + " is no rollover of a file CA", "'keyturn rotation list' shows them");
        }
        CaTransition cas = rotation.cas();
        Map<String, Secret> files = new LinkedHashMap<>();
        String left = rotation.reverse() ? cas.oldPem() : cas.nextPem();
        files.put(
                bundleName,
                Secret.of(
                        rotation.finished() || rotation.kind() == CertRotation.Kind.CA_RENEWAL
                                ? left
                                : cas.nextPem() + cas.oldPem()));
        for (CertificateFile file : certificates) {
            List<Cert> chain = file.requireCertificates();
            String name = nameOf(file);
            if (chain.get(0).isAuthority() || !PathBuilder.leadsTo(chain, cas.old())) {
                throw new BadInputException(
                        file.source() + " is not a certificate that the old CA issued to a client",
                        "choose the client's own certificate file");
            }
            if (files.containsKey(name)) {
                throw new BadInputException(
                        "two files would be called " + name, "write them to different folders, one at a time");
            }
            CertifiedKey next =
                    new RenewedCertificate(chain.get(0), signer(), rotation.request(), preferences, clock).forClient();
            files.put(KeyNames.usual(name), next.keyPem());
            files.put(name, Secret.of(next.chainPem()));
        }
        return files;
    }

    private static String nameOf(CertificateFile file) {
        return Path.of(file.source()).getFileName().toString();
    }

    private Authority signer() {
        return preferences
                .get(Authorities.SECTION)
                .find(rotation.cas().next())
                .filter(each -> !rotation.reverse() && rotation.has(CertRotation.Mark.NEW_SIGNS))
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.TOO_EARLY,
                        "the nodes do not all accept certificates from the new CA",
                        "take only the bundle now, and the certificates from step 3 on"));
    }
}
