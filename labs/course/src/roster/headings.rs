//! What columns are called. Case, accents, spaces and punctuation do not count.
//!
//! After the English headings come Moodle's in German, French, Spanish, Portuguese, Italian, Dutch, Polish, Russian,
//! Japanese and Chinese.

/// Of columns that identify a student, best first.
pub(crate) fn ids() -> Vec<&'static str> {
    [NUMBERS, ID_NUMBERS, OTHER_NUMBERS, USERNAMES, LOGINS, EMAILS, PARTICIPANTS].concat()
}

pub(crate) fn all() -> Vec<&'static str> {
    [&ids(), NAMES, FIRST_NAMES, LAST_NAMES].concat()
}

const NUMBERS: &[&str] = &["id", "Student ID", "SID"];
#[rustfmt::skip]
pub(crate) const ID_NUMBERS: &[&str] = &[
    "ID number", "ID-Nummer", "Numéro d'identification", "Número de ID", "Número de identificação",
    "Codice identificativo", "Numer ID", "Индивидуальный номер", "IDナンバー", "学号",
];
#[rustfmt::skip]
const OTHER_NUMBERS: &[&str] = &[
    "Student number", "Student no", "Matriculation number", "Matrikelnummer", "Matrikelnr", "Matricule", "Matricola",
    "OrgDefinedId", "canvas_user_id", "SIS User ID", "User ID",
];
#[rustfmt::skip]
const USERNAMES: &[&str] = &[
    "Username", "Anmeldename", "Benutzername", "Nom d'utilisateur", "Nombre de usuario", "Identificação de usuário",
    "Nome de utilizador", "Gebruikersnaam", "Nazwa użytkownika", "Логин", "ユーザ名", "用户名",
];
const LOGINS: &[&str] = &["NetID", "SIS Login ID", "login_id", "Login", "GitHub username", "UID", "UIN"];
#[rustfmt::skip]
pub(crate) const EMAILS: &[&str] = &[
    "Email", "Email address", "E-Mail-Adresse", "Adresse de courriel", "Courriel", "Dirección de correo",
    "Dirección Email", "Correo electrónico", "Endereço de e-mail", "Indirizzo email", "E-mailadres", "Adres e-mail",
    "Адрес электронной почты", "メールアドレス", "电子邮件地址",
];
#[rustfmt::skip]
pub(crate) const NAMES: &[&str] = &[
    "Name", "Full name", "Student name", "Student", "Vollständiger Name", "Nom complet", "Nombre completo",
    "Nome completo", "Volledige naam", "Imię i nazwisko", "Полное имя", "氏名", "フルネーム", "全名", "姓名",
];
#[rustfmt::skip]
pub(crate) const FIRST_NAMES: &[&str] = &[
    "First name", "Given name", "Forename", "First", "Vorname", "Prénom", "Nombre", "Nome", "Voornaam", "Imię", "Имя",
    "名",
];
#[rustfmt::skip]
pub(crate) const LAST_NAMES: &[&str] = &[
    "Last name", "Surname", "Family name", "Last", "Nachname", "Nom de famille", "Nom", "Apellido(s)", "Apellido",
    "Sobrenome", "Apelido", "Cognome", "Achternaam", "Nazwisko", "Фамилия", "姓",
];

/// A team does its work together.
pub(crate) const TEAMS: &[&str] = &["Team", "Teams", "Team name", "Équipe", "Equipo"];
/// A group may be a team, or only a tutorial.
#[rustfmt::skip]
pub(crate) const GROUPS: &[&str] = &[
    "Group", "Groups", "Group name", "Gruppe", "Gruppen", "Groupe", "Groupes", "Grupo", "Grupos", "Gruppo", "Gruppi",
    "Groep", "Groepen", "Grupa", "Grupy", "Группа", "Группы", "グループ", "小组",
];

/// In Moodle's grading worksheet, `Participant 42`. Some languages head it `ID`.
#[rustfmt::skip]
pub(crate) const PARTICIPANTS: &[&str] = &[
    "Identifier", "Identifiant", "Identificador", "Identificativo", "Identificatie", "Identyfikator", "Идентификатор",
    "标识符", "ID",
];
/// How the cells of that column start.
pub(crate) const PARTICIPANT_WORDS: &[&str] = &["Participant", "Teilnehmer", "Partecipante", "Deelnemer"];
#[rustfmt::skip]
pub(crate) const GRADES: &[&str] = &[
    "Grade", "Bewertung", "Note", "Calificación", "Nota", "Valutazione", "Cijfer", "Ocena", "Оценка", "評点", "成绩",
];
#[rustfmt::skip]
pub(crate) const MAXIMUM_GRADES: &[&str] = &[
    "Maximum grade", "Bestwertung", "Note maximale", "Calificación máxima", "Nota máxima", "Valutazione massima",
    "Voto massimo", "Maximumcijfer", "Ocena maksymalna", "Максимальная оценка", "最大評点", "最高成绩",
];
/// Only English dates are read.
pub(crate) const SUBMITTED: &[&str] = &["Last modified (submission)"];

/// Not headings, but what a column of roles calls those who are not students.
pub(crate) const STAFF: &[&str] =
    &["instructor", "ta", "reader", "teacher", "noneditingteacher", "teachingassistant", "observer"];
