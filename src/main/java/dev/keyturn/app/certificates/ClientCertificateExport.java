package dev.keyturn.app.certificates;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.OutputFolder;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.renewal.CertRotation;
import dev.keyturn.cert.renewal.CertRotations;
import dev.keyturn.cert.rollover.ClientFiles;
import dev.keyturn.cluster.saved.ClusterDirectory;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Transaction;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Hands out the files of a rollover to outside clients, each of them after it has been journalled. */
record ClientCertificateExport(Preferences preferences, Clock clock) {
    List<Path> write(CertRotation rotation, List<CertificateFile> certificates, OutputFolder folder) {
        String bundle =
                ClusterDirectory.of(preferences).choose(rotation.cluster()).caFileName();
        Map<String, Secret> files = new ClientFiles(rotation, preferences, clock).make(bundle, certificates);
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
        preferences.update(draft -> {
            if (!certificates.isEmpty()) {
                noteHandedOut(draft, rotation.cas().next());
            }
            String message = "Wrote " + String.join(", ", files.keySet()) + " for outside clients to " + folder;
            Activity.add(
                    draft,
                    new Activity.Entry(
                            clock.instant(), rotation.cluster(), "certificates-exported", message, rotation.id()));
        });
        files.forEach((name, content) -> folder.write(name, content.utf8()));
        return files.keySet().stream().map(folder::file).toList();
    }

    /** Records that a certificate of this CA was handed out, since a rollback must then wait for whoever has it. */
    static void noteHandedOut(Transaction draft, String authority) {
        new CertRotations(draft)
                .all().stream()
                        .filter(each -> each.kind() == CertRotation.Kind.CA
                                && each.cas().next().equals(authority))
                        .forEach(each -> CertRotations.save(draft, each.marked(CertRotation.Mark.HANDED_OUT)));
    }
}
