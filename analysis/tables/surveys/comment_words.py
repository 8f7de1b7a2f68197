"""The words of a comment that say nothing by themselves, those that negate, and those that name a person."""

from typing import NamedTuple


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Language(NamedTuple):
    """`closing` negations may follow what they negate. A language has `articles` here if its nouns have capitals."""

    filler: frozenset[str]
    negations: frozenset[str]
    closing: frozenset[str] = frozenset()
    articles: frozenset[str] = frozenset()


_GERMAN_ARTICLES = _set("""
    der die das den dem des ein eine einen einem einer eines mein meine meinen meinem meiner unser unsere unserem ihr
    ihre ihrem diese dieser dieses diesem kein keine keinen im am zum zur vom beim ins viel viele
""")
LANGUAGES = (
    Language(
        _set("""
            a an the this that these those i me my mine we us our you your he him his she her it its they them their
            myself itself i'm i've i'd i'll we're we've you're he's she's it's that's there's they're im ive am is are
            was were be been being has have had having do does did doing will would shall should can could may might
            must and or but if so as than then because while though although of in on at to for from by with about into
            onto over under after before between through during per via there here what which who whom whose when where
            why how all any some each every both other another such own same very really quite rather just also even
            still only much many more most get gets got one two lot bit thing things etc however since else
            either whether
        """),
        _set("""
            not no never without cannot hardly nothing don't doesn't didn't isn't wasn't aren't weren't won't wouldn't
            can't couldn't shouldn't hasn't haven't hadn't dont doesnt didnt isnt wasnt wont cant couldnt
        """),
    ),
    Language(
        (_GERMAN_ARTICLES - {"kein", "keine", "keinen"})
        | _set("""
            ich mich mir du dich dir er ihn ihm sie es wir uns euch ihnen man sich bin ist sind war waren wird werden
            wurde wurden habe hat haben hatte hatten kann konnte muss soll würde und oder aber wenn weil dass als wie
            da so in an auf aus bei mit nach von vor zu für über um durch bis was wer wo auch noch schon nur sehr ganz
            dann doch mal hier alle alles etwas mehr sein seine ja also wirklich
        """),
        _set("nicht kein keine keinen keiner nie niemals nichts ohne kaum"),
        _set("nicht nie"),
        _GERMAN_ARTICLES,
    ),
    Language(
        _set("""
            el la los las un una unos unas lo al del de en a con por para y e o pero que qué como cuando porque si se
            me te le les nos mi mis tu su sus yo él ella es son era fue fueron está están estaba ha han he hay ser muy
            más ya también todo toda todos este esta esto ese esa eso desde hasta sobre entre tan
        """),
        _set("no nunca sin ni nada poco jamás"),
    ),
    Language(
        _set("""
            le la les un une des du de au aux en à dans sur avec pour par et ou mais que qui quand comme si se me te je
            tu il elle on nous vous ils elles mon ma mes son sa ses notre votre leur ce cet cette ces est sont était
            été être a ai ont avait très plus tout tous aussi y ne c'est j'ai n'est n'a n'ai qu'il d'un d'une ça chez
        """),
        _set("pas jamais sans aucun aucune rien peu"),
        _set("pas jamais"),
    ),
    Language(
        _set("""
            o a os as um uma de do da dos das em no na nos nas ao à com por para pelo pela e ou mas que como quando
            porque se me eu ele ela meu minha seu sua é são era foi foram está estava tem ser muito mais já também tudo
            este esta isso esse essa até
        """),
        _set("não nao nunca sem nem nada pouco"),
    ),
    Language(
        _set("""
            il lo la i gli le un uno una di del della dei delle a al alla in nel nella da dal con su per e ed o ma che
            come quando perché se si mi ci io lui lei mio mia suo sua è sono era stato stata ho ha hanno molto più già
            anche tutto questo questa
        """),
        _set("non mai senza nessun nessuna niente poco"),
    ),
    Language(
        _set("""
            de het een van in op aan met voor naar bij uit om te en of maar dat die dit deze als dan ik mij mijn je u
            hij zij ze we wij ons er is zijn was waren werd heb heeft hebben had heel erg zeer ook nog al wel wat
        """),
        _set("niet geen nooit zonder niets"),
        _set("niet nooit"),
    ),
    Language(
        _set("""
            и а но или что как если то в на с со к по у о об от до из за для при я мне меня мы нам вы он она оно они
            его её их это этот эта все всё был была было были быть есть бы же ли уже ещё еще очень так только мой
        """),
        _set("не нет ни без никогда нельзя"),
    ),
)
# These say nothing alone, and change what follows: "too small".
QUALIFIERS = _set("too demasiado trop troppo")

TITLES = _set("mr mrs ms mx dr prof herr herrn frau sr sra srta señor señora senhor senhora mme monsieur madame signor")
# These open a sentence wherever they stand, and so have a capital as often as a name does.
OPENERS = _set("thank thanks please sorry congratulations enjoy wow danke gracias merci obrigado obrigada grazie")
# What follows a sentence's first word if that may be a person.
AFTER_A_PERSON = _set("""
    was is has had and from at in who did didn't said told took gave went made came kept knew
    war ist hat und fue es era est était a foi é è ha heeft
""")
# For text in which capitals tell nothing. Names that are everyday words too, such as Will and Mark, are left to those.
FIRST_NAMES = _set("""
    aaron abdul abigail adam adrian ahmed aisha alan albert alberto alejandro alex alexander alexandra alfred ali alice
    alicia alison amanda amelia amir amit amy ana andre andrea andreas andrew andy angela anil anita ann anna anne annie
    anthony antonio arjun arthur ashley ayesha barbara beatriz becky benjamin beth betty bob bobby brandon brenda brian
    brittany bruce bruno camille carl carla carlos carmen carol caroline carolyn catherine charles charlie charlotte
    chen cheryl chloe chris christina christine christopher cindy claire claudia colin craig cynthia daniel daniela
    danielle danny darren dave david debbie deborah debra deepak denise dennis derek diana diane diego dmitri donald
    donna dorothy douglas dylan eduardo edward elena elizabeth ellen emily emma eric erica erin ethan eva evelyn fatima
    felix fernando fiona florian francesca francesco francisco françois fred gabriel gabriela gary geoff george gerald
    giovanni giulia giuseppe gloria graham greg gregory hannah hans harold harry hassan heather helen helga henry
    hiroshi hugo ian ibrahim igor ingrid irene isabel isabella isabelle ivan jackie jacob jacqueline jake james jamie
    jane janet janice jason javier jeff jeffrey jennifer jenny jeremy jerry jesse jessica jill jim jimmy joan joanna joe
    johann john johnny jon jonas jonathan jorge jose josé joseph josh joshua joyce joão juan judith judy julia julian
    julie justin jürgen karen karl kate katherine kathleen kathy katie kayla keith kelly ken kenneth kevin khalid kim
    kimberly klaus kumar kyle larry lars laura lauren lawrence lena leo leon liam linda lisa liz logan louis louise
    luca lucas lucia lucy luis lukas luke madison manuel marco marcus margaret maria maría marie marilyn mario markus
    marta martha martin mary matt matteo matthew matthias megan mehmet mei melanie melissa mia michael michel michelle
    miguel mike mohamed mohammed monica monika muhammad nadia nancy natalia natalie natasha nathan neha neil nicholas
    nick nicolas nicole nina noah olga oliver olivia omar oscar pablo pamela paolo patricia patrick paul paula pedro
    pete peter petra phil philip philippe pooja priya rachel rafael rahul raj rajesh ralph ravi raymond rebecca ricardo
    richard rick rita robert roberto roger ronald roy russell ruth ryan sabine sally sam samantha samuel sandra sanjay
    sara sarah scott sean sebastian sergei sergio sharon shirley silvia simon sofia sophia sophie stefan stephanie
    stephen steve steven stuart susan susanne tanya teresa terry theresa thomas tiffany tim timothy tina tobias todd
    tom tommy tony tracy tyler ursula uwe valerie vanessa veronica victor victoria vincent walter wayne wei wendy
    william wolfgang yuki yusuf zachary zoe
""")
