"""The languages that have a treebank in Universal Dependencies 2.16."""

# ISO 639-3. For a macrolanguage, such as Arabic, it is the variety that the treebanks are in.
_CODES = """
    abk abq afr aii ajp akk aln als amh ang apu aqz arb arh arr azj azz bam bar bej bel ben bho
    bor bre bul bxr cat ceb ces chu ckt cmn cop cpg cym dan deu egy ekk ell eme eng epo ess
    eus fao fin fra frm fro gla gle glg glv got grc gsw gub gug guj gun gwi gya hat hau hbo hbs
    heb hin hit hrv hsb hun hye hyw ind isl ita jaa jav jpn kaz kfm kir kmr koi kor kpv krl lat
    lav lij lit ltg ltz lvs lzh mal mar mdf mkd mlt mpu myu myv nap naq nds nhi nld nmf nor nyq
    oci olo orv ory ota pad pay pbu pcm pes pol por quc ron rus sab sah san say sga sin sjo slk
    slv sme sms snd soj spa sqi srp ssp swe swl tam tat tel tgl tha tpn tur uig ukr urb urd uzn
    vep vie wbp wol xav xcl xnr xpg xum yor yrl yue
"""
_AS_WALS_HAS_THEM = "bxm est nob ori pst"  # for bxr, ekk, nor, ory and pbu
IN_UD = frozenset(_CODES.split() + _AS_WALS_HAS_THEM.split())
