package dev.keyturn.ui.settings;

import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;

/** Has Keyturn mint tokens of its own or, if it has them, rotate them now. */
public final class AdoptDialog {
    private AdoptDialog() {}

    public static void open(ViewContext desk, String cluster) {
        String key = desk.session().adoptions.get().since(cluster).isPresent() ? "adopt.again" : "adopt";
        Form form =
                new Form(desk, Views.bullets(Texts.get(key + ".text").lines().toList()));
        Runnable adopt = () -> desk.workspace().ownTokens().adopt(cluster);
        form.open(Texts.get(key + ".title", cluster), key + ".action", () -> form.save(adopt));
    }
}
