package dev.keyturn.cli.cert;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.InputLimit;
import dev.keyturn.cert.inventory.source.ScanTarget;
import dev.keyturn.cert.inventory.source.TargetList;
import dev.keyturn.cli.common.Terminal;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** These options name the files and addresses of {@code cert inspect} and {@code cert watch}. */
final class TargetOptions {
    @Parameters(paramLabel = "TARGET", description = "A file, a folder, - for standard input, HOST:PORT or a URL.")
    List<String> targets = new ArrayList<>();

    @Option(
            names = "--targets-file",
            paramLabel = "F",
            description = "More targets: one a line, or a spreadsheet's CSV. # starts a comment.")
    List<String> lists = new ArrayList<>();

    @Option(
            names = "--password-file",
            paramLabel = "F",
            description = "For encrypted stores and keys. The empty password is tried first.")
    List<String> passwordFiles = new ArrayList<>();

    /** A line of a list that is no target is handed to {@code bad}, and the others go on. */
    List<ScanTarget> read(Terminal terminal, Consumer<NotChecked> bad) {
        List<ScanTarget> all = new ArrayList<>();
        targets.forEach(each -> all.add(
                each.equals("-")
                        ? new ScanTarget.Given(Terminal.nameOf(each), terminal.read(each, InputLimit.CERTIFICATES))
                        : ScanTarget.parse(each)));
        for (String list : lists) {
            String text = InputFiles.text(terminal.read(list, InputLimit.TARGET_LIST));
            List<String> entries = TargetList.entries(text, Terminal.nameOf(list));
            if (entries.isEmpty()) {
                bad.accept(new NotChecked(Terminal.nameOf(list), Terminal.nameOf(list) + " lists no target"));
            }
            for (String line : entries) {
                try {
                    all.add(besideList(ScanTarget.parse(line), list));
                } catch (BadInputException e) {
                    bad.accept(new NotChecked(Terminal.nameOf(list), e.messageAndHint()));
                }
            }
        }
        return all;
    }

    List<Secret> passwords(Terminal terminal) {
        return passwordFiles.stream().map(terminal::readPassword).toList();
    }

    /** A relative path that is not in the working folder may be meant from the list's. */
    private static ScanTarget besideList(ScanTarget target, String list) {
        if (target instanceof ScanTarget.Place place
                && Files.notExists(place.path())
                && Files.exists(InputFiles.path(list).resolveSibling(place.path()))) {
            return new ScanTarget.Place(InputFiles.path(list).resolveSibling(place.path()));
        }
        return target;
    }
}
