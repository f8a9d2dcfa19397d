"""Words for the manner of an answer, and the manners that rule each other out."""

# `_` joins the words of a phrase.
TONES = {
    "professional": "professional professionally businesslike corporate polished",
    "formal": """formal formally formality academic scholarly official rigid ceremonial dignified
        legalistic bureaucratic 正式""",
    "casual": """casual casually informal informally conversational colloquial colloquialisms slang
        chatty laid_back relaxed easygoing breezy folksy 随意 口语""",
    "humorous": """humorous humor humour funny witty wit playful joking comedic comic comical joke
        jokes light_hearted lighthearted whimsical silly puns amusing satirical comedian comedy fun
        quirky wordplay cheeky jovial tongue_in_cheek flippant entertaining absurd 幽默""",
    "serious": "serious seriousness somber sombre solemn grave sober austere reverent 严肃",
    "informative": "informative educational instructional instructive explanatory expository",
    "neutral": """neutral objective objectively impartial unbiased factual journalistic balanced
        dispassionate matter_of_fact analytical data_driven scientific encyclopedic""",
    "persuasive": """persuasive persuade opinionated biased subjective promotional argumentative
        one_sided salesy provocative""",
    "emotional": """emotional emotive dramatic sentimental heartfelt sensational nostalgic
        passionate personal intimate romantic melodramatic exaggerated hyperbolic impassioned""",
    "engaging": "engaging compelling captivating immersive descriptive evocative",
    "lively": """excitement enthusiasm enthusiastic energetic excited exciting lively exuberant
        vibrant dynamic fast_paced bubbly spirited adventurous""",
    "flat": """dry monotone monotonous bland dull unemotional emotionless robotic subdued reserved
        uninterested disinterested apathetic boring understated restrained mechanical
        bored deadpan""",
    "hopeful": """optimistic optimism hopeful upbeat positive cheerful uplifting inspirational
        inspiring motivational motivating empowering joyful joy hope happy celebratory glowing
        complimentary festive""",
    "bleak": """pessimistic pessimism bleak gloomy negative cynical dark melancholic melancholy sad
        tragic discouraging despairing depressing mournful dread despair sadness grim ominous
        hopeless bitter skeptical sceptical""",
    "warm": """warm friendly empathetic empathy compassionate encouraging supportive sympathetic
        caring gentle reassuring inviting welcoming approachable comforting affectionate
        appreciative grateful""",
    "cold": "cold detached impersonal clinical distant indifferent aloof unsympathetic curt",
    "polite": """polite politely respectful courteous diplomatic tactful apologetic humble
        constructive conciliatory""",
    "harsh": """harsh rude blunt aggressive confrontational hostile stern critical angry dismissive
        condescending accusatory demanding threatening scathing arrogant disrespectful
        judgmental defiant unapologetic combative""",
    "sarcastic": "sarcastic sarcasm mocking ironic irony snarky irreverent sardonic",
    "sincere": "sincere earnest genuine",
    "calm": """calm soothing peaceful serene tranquil leisurely unhurried reflective introspective
        contemplative meditative""",
    "tense": "urgency urgent suspenseful suspense tense alarming frantic alarmist intense eerie",
    "simple": """simple simply accessible layman laymen layperson non_technical general_audience
        easy_to_understand beginner_friendly child children childlike everyday simplified basic""",
    "technical": """technical jargon specialized specialised sophisticated complex advanced experts
        specialists dense""",
    "figurative": """poetic figurative metaphor metaphors metaphorical similes imagery flowery
        lyrical vivid ornate storytelling creative imaginative cryptic abstract""",
    "literal": "literal plain straightforward unadorned minimalist minimalistic sparse",
    "archaic": "archaic old_fashioned shakespeare shakespearean victorian elizabethan",
    "modern": "modern contemporary",
    "confident": "confident confidently confidence assertive authoritative definitive decisive",
    "hesitant": "hesitant unsure tentative uncertain timid speculative",
}
"""These describe a manner only in a clause about manner: not in `a serious injury`."""

TONE_CLASHES = {
    "professional": "casual humorous sarcastic harsh",
    "formal": "casual humorous sarcastic emotional lively",
    "serious": "casual humorous sarcastic lively hopeful",
    "informative": "humorous sarcastic",
    "neutral": """persuasive emotional humorous lively sarcastic figurative hopeful bleak harsh
        tense""",
    "flat": "lively emotional humorous engaging warm hopeful figurative persuasive",
    "cold": "lively emotional humorous engaging warm hopeful casual persuasive",
    "technical": "simple casual humorous figurative emotional",
    "literal": "figurative engaging",
    "bleak": "hopeful lively humorous warm",
    "harsh": "warm polite hopeful",
    "sarcastic": "warm polite sincere hopeful",
    "calm": "tense lively harsh",
    "tense": "warm humorous",
    "archaic": "modern casual simple",
    "hesitant": "confident persuasive",
}
