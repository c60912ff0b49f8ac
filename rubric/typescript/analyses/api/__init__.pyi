from .hits import hits_about as hits_about
