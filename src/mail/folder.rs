//! What mail programs call their standard folders and labels.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

/// What a folder is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Folder {
    Inbox,
    Sent,
    Junk,
    /// Drafts, chats, and what was thrown away for any of many reasons.
    SetAside,
}

#[rustfmt::skip]
const NAMES: [(Folder, &[&str]); 4] = [
    (Folder::Inbox, &["inbox"]),
    (Folder::Sent, &[
        "sent", "sent items", "sent mail", "sent messages", "sent-mail", "sent_items", "gesendet",
        "gesendete elemente", "gesendete objekte", "enviados", "enviado", "enviadas",
        "itens enviados", "elementos enviados", "envoyés", "éléments envoyés", "messages envoyés",
        "verzonden", "verzonden items", "posta inviata", "inviati", "wysłane", "отправленные",
        "送信済み", "已发送",
    ]),
    (Folder::Junk, &[
        "spam", "junk", "junk email", "junk e-mail", "junk-e-mail", "junk mail", "bulk", "bulk mail",
        "spamverdacht", "courrier indésirable", "correo no deseado", "lixo eletrônico",
        "posta indesiderata", "ongewenste e-mail", "спам", "迷惑メール", "垃圾邮件",
    ]),
    (Folder::SetAside, &[
        "outbox", "draft", "drafts", "chat", "trash", "bin", "deleted items", "deleted messages",
        "entwürfe", "papierkorb", "gelöschte elemente", "brouillons", "corbeille",
        "éléments supprimés", "borradores", "papelera", "elementos eliminados", "rascunhos",
        "lixeira", "itens excluídos", "bozze", "cestino", "posta eliminata", "concepten",
        "prullenbak", "verwijderde items", "черновики", "корзина", "удаленные", "下書き", "ゴミ箱",
        "草稿", "已删除邮件",
    ]),
];

impl Folder {
    /// The role of one folder or label, by its name in any letter case.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = from_imap(name).as_deref().unwrap_or(name).trim().to_lowercase();
        NAMES.iter().find(|(_, names)| names.contains(&name.as_str())).map(|&(folder, _)| folder)
    }
}

/// IMAP servers keep a name's other letters as `&base64-` (RFC 3501, section 5.1.3).
fn from_imap(name: &str) -> Option<String> {
    let (plain, rest) = name.split_once('&')?;
    rest.split('&').try_fold(plain.to_owned(), |name, piece| {
        let (encoded, plain) = piece.split_once('-')?;
        let units = STANDARD_NO_PAD.decode(encoded.replace(',', "/")).ok()?;
        Some(name + &encoding_rs::UTF_16BE.decode(&units).0 + plain)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_known_as_servers_store_them() {
        assert_eq!(Folder::named("Courrier ind&AOk-sirable"), Some(Folder::Junk));
        assert_eq!(Folder::named("&BCEEPwQwBDw-"), Some(Folder::Junk));
        assert_eq!(Folder::named("PAPIERKORB"), Some(Folder::SetAside));
        assert_eq!(Folder::named("R&D"), None);
    }
}
