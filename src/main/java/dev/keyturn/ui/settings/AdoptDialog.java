package dev.keyturn.ui.settings;

import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;

/** Has Keyturn mint tokens of its own or, if it has them, rotate them now. */
public final class AdoptDialog {
    private AdoptDialog() {}

    public static void open(ViewContext desk, String cluster) {
        Session session = desk.session();
        String key = session.adoptions.get().since(cluster).isPresent() ? "adopt.again" : "adopt";
        Form form = new Form();
        form.add(Views.bullets(Texts.get(key + ".text").lines().toList()));
        form.save(
                desk,
                Texts.get(key + ".title", cluster),
                Texts.get(key + ".action"),
                () -> () -> session.workspace.ownTokens().adopt(cluster));
    }
}
