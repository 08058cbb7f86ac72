"""The small words of captions, in the main languages of European and American broadcasting.

Everything is written as `key_of` gives it: in lower case, with no accents or spaces.
"""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TITLES = _words(
    """mr mrs ms mx miss dr prof sir dame lord lady baroness rev revd fr hon rt sen rep gov lt col
    gen maj capt cpt sgt cpl cmdr cdr adm det insp supt ch con pc dc ds dci cllr ald amb pres sec
    secy fmr former atty doctor professor reverend father sister rabbi imam bishop archbishop
    cardinal pastor senator governor judge justice captain colonel sergeant lieutenant councillor
    sheriff coach chef mme mlle me mgr pr maitre docteur professeur pere herr frau ing dipl med
    rer nat mag dott dottssa avv on sig sigra dra sra sr srta lic profa mevr dhr drs ir hab inz ks
    doc mudr judr shri smt adv datuk sheikh onor"""
)
QUALIFICATIONS = _words(
    """mp mep msp mla td am ms md phd dds rn esq qc kc obe mbe cbe mdb mdl mdep cpa mba ret
    cdu csu spd fdp afd bsw spo ovp fpo svp psoe pp ump udi lr lfi ps eelv vvd pvv cda pis snp"""
)
"""They follow a name. Parties are among them."""
GENERATIONS = _words("jr sr jnr snr ii iii iv junior filho neto")
PARTICLES = _words(
    """van von der den de del della delle degli di da das do dos du la le las los ter ten te op
    zu zur vom af av al el bin binti bint ibn ben abu ap ni mac nic ui o y e i t st"""
)
NOT_NAMES = _words(
    """monday tuesday wednesday thursday friday saturday sunday christmas easter happy merry"""
)
"""Someone bears each of them, but on television they date the picture."""

ROLE = re.compile(
    r"""(vice|co|ex|deputy|bundes|landes)?(
      ceo|cfo|cto|coo|mp|mep|pm|pdg|gp|chair\w*|chief|head|leader|owner|mayor|host|anchor|coach
    | manager\w*|officer|editor\w*|author|analyst\w*|expert\w*|esperto|ekspert|actor|actress|singer
    | player|resident\w*|witness|eyewitness|student\w*|parent|mother|father|neighbou?r|survivor
    | volunteer|member|candida\w+|kandida\w+|senat\w+|governor|secreta\w+|segretari\w|sekret\w+
    | advis[eo]r|commissioner|campaigner|organi[sz]er|attorney|lawyer|farmer|nurse|teacher|judge
    | doctor|profess\w+|profesor\w*|co?ordinat\w+|sindac\w|alcalde\w*|maire|depute\w*|d[ie]puta\w+
    | avocate?|abogad\w|avvocat\w|ad[vw]o[ck]at\w*|porteparole|porta(voz|voce)|rzeczni\w+|pose[lł]
    | prezes|burmistrz|ordforer|ordforande|borgmester|burgemeester|voorzitter|woordvoer\w+
    | tales(man|person)|talsmann?|formand|presenter|presenta[dt]\w+|moderator\w*|envoyee?|inviat\w
    | enviad\w|conseill\w+|consigli\w+|concejal\w*|responsa[bv]\w+|vecin\w|habitante?|temoin
    | council(wo)?man|congress(wo)?man|representative|speaker|premier|kanzler\w*|anwohner\w*
    )
    | \w*(minist(er|re|r[oau]|erin)|pre[sz]iden[tc]|prasident|prezydent
      |d[iy]re[ckt]+(or|eur|ri[cz]|ur)
      |[ck]orrespond|correspons|corrispond|report(er|ing|s)|journalist|giornalist|periodist|jornalist
      |dziennikar|spokes|sprecher|found(er|ing)|fonda(teur|trice|tore)|fundador|vorsitzend|leiter
      |leder|fuhrer|meister|forsker|forskare|johtaja|olog|onomist|caster)\w{0,4}
    | spokes\w+|\w{4,}(ists?|ist[aei]|istin|icians?|chef(in)?|sjef)
    | \w*(教授|记者|記者|主任|主持人|[部市局校社会院所][长長])
    | \w*(首相|大臣|知事|代表|专家|律师|弁護士)""",
    re.VERBOSE,
)
PLACE_OR_BODY = _words(
    """airport arena avenue bank bay beach boulevard bridge building castle cathedral center centre
    city club college company corp council county court cup district falls fc foundation gardens
    group harbor harbour heights hospital hotel house inc institute island islands library live llc
    ltd market memorial motors museum news plaza prize province report river road school show
    springs square stadium station street studio studios theater theatre today tonight tower town
    trial trophy alert jazeera
    tv united university valley gmbh platz strasse schule stadion flughafen"""
)
"""A last word after which the words before it no longer name a person."""
PLACE_OPENERS = _words(
    """san santa santo sao saint sainte st sankt port porto puerto fort ft mount mt monte lake cape
    north south east west new upper lower greater central bad villa via rue avenue avenida calle
    place piazza plaza praca stade estadio stadio hopital hospital lycee ecole hotel camp storm
    hurricane radio team the los las"""
)

_VOICE_PHRASES = (
    r"(the )?voice of|(joining us |live )?(on|by|via|over) (the )?(tele)?phone( from\b.*)?",
    r"phone interview|(la )?voix d(e|['’])|(joint\w* )?(au|par) t[ée]l[ée]phone",
    r"(die )?stimme( von|:)|(am|per|p[åa]|i|via|przez|po) telefon(en|u)?",
    r"(la )?(voz de|voce di)|(al|por|ao) tel[ée]fon[oe]|v[ií]a telef[oó]nica",
    r"(de )?stem van|aan de telefoon|rozmowa telefoniczna|g[łl]os:|puhelimessa|telefonda",
)
VOICE_ONLY = re.compile(rf"\b({'|'.join(_VOICE_PHRASES)})((?<=['’:])|\b):?|[☎✆]", re.IGNORECASE)
DATELINE = re.compile(
    r"(\b(live|earlier|last|night|this|morning|\w+day|file|library|pictures|footage"
    r"|archiv\w*|en|in|ao|dire[ck]?t+[aeo]?|vivo|hier|heute|gestern|hoy|ayer|oggi|ieri|\d+)\b ?)+"
)
"""A whole folded phrase that says when the pictures are from. It goes with a place."""
CREDIT = re.compile(
    r"""(.*\ )?(by|starring|featuring|with|presents|avec|mit|con|med|courtesy(\ of)?|thanks(\ to)?
    |(in\ )?memory\ of|memoriam|film\ (de|di|von)|par|von|por|door)
    |(coming\ up|up\ next|next|tonight|tomorrow|a\ suivre|wanted|missing|remembering|rip|cast)
    |(source|fuente|fonte|quelle|bron|kilde|zrodlo|courtesy|credits?|copyright|photos?|fotos?
    |images?|imagen(es)?|immagini|bild(er)?|video|[ck]amera|camara|montage|montaje|montaggio|schnitt
    |montaz|zdjecia|regie|regia|realisation|realizacion|realizacja|redaktion|music|musi[ck]a?|musique
    |sound|ton|klipp|scenario|drehbuch|guion|casting|editing|graphics|lighting|production)""",
    re.VERBOSE,
)
"""A whole folded phrase that, ahead of a name, shows that its bearer is not in the picture."""
CREW = re.compile(
    r".*\b(producers?|produc(teur|trice|tor|tora)|produzent\w*|produttore|photography|designer"
    r"|editors?|writers?|composer|supervisor|operator)|(\w+ )?director|realisat\w+"
)
"""Jobs that credits set above a name. Below it, they are as likely an interviewee's."""
